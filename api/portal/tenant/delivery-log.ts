import { counted } from '../../../src/input/words.ts';
import { DELIVERY_STATUSES, type DeliveryStatus, OWN_TROUBLE } from '../../../src/log/delivery-entities.ts';
import { deliveryQuery, listDeliveries } from '../../../src/log/find-deliveries.ts';
import { type Choice, input, select } from '../forms/controls.ts';
import { TIME_RANGE } from '../forms/time-range.ts';
import { listing } from '../listing.ts';
import { type Page, READ, type TenantVisit } from '../page.ts';
import { type Content, type Html, html } from '../ui/html.ts';
import { badge, brief, emptyState, live, NONE, plainCard } from '../ui/parts.ts';
import { table } from '../ui/table.ts';
import { age, moment, relative } from '../ui/times.ts';
import {
  type DeliveryState,
  type Destination,
  STATUS_LABELS,
  sentElsewhere,
  whyItWaits,
} from '../words/delivery-words.ts';
import { type Addressed, endpointNames, endpointText } from './endpoint-parts.ts';
import { SOUGHT_TEXT, typeFilter } from './log-filters.ts';

export const statusBadge = (status: DeliveryStatus): Html => badge(...STATUS_LABELS[status]);

interface Row extends DeliveryState, Addressed {
  id: string;
  eventId: string;
  eventType: string;
  attemptCount: number;
  responseStatus?: number | null | undefined;
  lastAttemptUrl?: string | null | undefined;
  createdAt: Date;
  /** Its event's. From and Until mean this time. */
  receivedAt: Date;
}

/** Rows are in the order in which they were queued, which for a recovered event is long after it was received. */
function times({ receivedAt, createdAt }: Row): Html {
  const isLate = createdAt.getTime() - receivedAt.getTime() > 60_000;
  return html`<span class="soft">${moment(receivedAt)}</span><small>${isLate ? ['queued ', relative(createdAt)] : age(receivedAt)}</small>`;
}

function answer({ responseStatus, lastError, attemptCount }: Row): Html {
  const status = responseStatus ?? (lastError && lastError !== OWN_TROUBLE ? 'None' : NONE);
  return html`<span title="${lastError}">${status}</span><small>${counted(attemptCount, 'attempt')}</small>`;
}

function moved(row: Row): Content {
  const words = sentElsewhere(row);
  return words && html`<small class="wrapping" title="${words}">${brief(words, 100)}</small>`;
}

/** `wide` is the column that takes the spare width. */
export function deliveryTable(
  { hrefOf }: TenantVisit,
  rows: Row[],
  destinationOf: (row: Row) => Destination,
  wide: 'Endpoint' | 'Last error' = 'Endpoint',
): Html {
  const state = (row: Row): Html =>
    html`${statusBadge(row.status)}<small>${whyItWaits(row, destinationOf(row))}</small>`;
  const event = ({ id, eventType, eventId }: Row): Html => {
    const href = hrefOf(`/deliveries/${id}`);
    const type = href
      ? html`<a class="row-link clipped" href="${href}">${eventType}</a>`
      : html`<span class="clipped">${eventType}</span>`;
    return html`${type}<small title="${eventId}">${brief(eventId, 36)}</small>`;
  };
  const detail = (row: Row): Html =>
    wide === 'Endpoint'
      ? html`<span class="soft wrapping" title="${row.endpointUrl}">${endpointText(row)}</span>`
      : html`<span class="soft" title="${row.lastError}">${row.lastError}</span>`;
  return table(
    rows,
    [
      ['Status', state],
      ['Event', event],
      [wide, (row) => [detail(row), moved(row)], 'main'],
      ['Answer', answer, 'number'],
      ['Received', times, 'number'],
    ],
    ({ id }) => id,
  );
}

export const deliveryLogPage: Page = {
  path: '/deliveries',
  section: 'Deliveries',
  needs: READ,
  async show(visit) {
    const { services, tenant } = visit;
    const endpoints = await endpointNames(visit);
    const log = await listing(visit, {
      schema: deliveryQuery,
      find: (query) => listDeliveries(services.db, tenant, query),
      filters: [
        SOUGHT_TEXT,
        select({ name: 'status', label: 'Status' }, [
          ['', 'Any'],
          ...DELIVERY_STATUSES.map((status): Choice => [status, STATUS_LABELS[status][1]]),
        ]),
        select({ name: 'endpointId', label: 'Endpoint' }, [['', 'Any'], ...endpoints.urls]),
        await typeFilter(visit, 'eventType'),
        input({ name: 'eventId', label: 'Event ID' }),
        TIME_RANGE,
      ],
    });
    const rows = log.show(
      deliveryTable(visit, log.rows, endpoints.destination),
      emptyState(
        'send',
        'No deliveries yet',
        'Each event that an endpoint subscribes to appears here as it is sent.',
      ),
      emptyState(
        'search',
        'No deliveries match',
        'Widen the filters. If an event is missing, its page under Events says why.',
      ),
    );
    return {
      title: 'Deliveries',
      lead: 'Each event and what came of it at an endpoint, newest first. From and Until go by Received.',
      body: [log.filterBar, live('log', plainCard(rows))],
    };
  },
};
