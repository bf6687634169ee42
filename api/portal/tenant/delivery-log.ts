import { DELIVERY_STATUSES, type DeliveryStatus, OWN_TROUBLE } from '../../../src/log/delivery-entities.ts';
import { deliveryQuery, listDeliveries } from '../../../src/log/find-deliveries.ts';
import { type Choice, input, select } from '../forms/controls.ts';
import { TIME_RANGE } from '../forms/time-range.ts';
import { listing } from '../listing.ts';
import { type Page, READ, type TenantVisit } from '../page.ts';
import { type Html, html } from '../ui/html.ts';
import type { IconName } from '../ui/icons.ts';
import { badge, emptyState, live, NONE, plainCard, type Tone } from '../ui/parts.ts';
import { type Column, table } from '../ui/table.ts';
import { relative } from '../ui/times.ts';
import { type EndpointNames, endpointNames } from './endpoint-parts.ts';

const STATUSES: Record<DeliveryStatus, [Tone, label: string, IconName]> = {
  pending: ['quiet', 'Pending', 'clock'],
  delivering: ['info', 'Delivering', 'send'],
  failed: ['warn', 'Failed', 'replay'],
  delivered: ['good', 'Delivered', 'check'],
  abandoned: ['bad', 'Abandoned', 'cross'],
};

export const statusBadge = (status: DeliveryStatus): Html => badge(...STATUSES[status]);

interface Row {
  id: string;
  endpointId: string;
  eventId: string;
  eventType: string;
  status: DeliveryStatus;
  attemptCount: number;
  responseStatus?: number | null | undefined;
  lastError?: string | null | undefined;
  createdAt: Date;
  /** Its event's. From and Until mean this time. */
  receivedAt: Date;
}

/** Rows are in the order in which they were queued, which for a recovered event is long after it was received. */
function times({ receivedAt, createdAt }: Row): Html {
  const isLate = createdAt.getTime() - receivedAt.getTime() > 60_000;
  return html`<span class="soft">${relative(receivedAt)}</span>${isLate && html`<small>queued ${relative(createdAt)}</small>`}`;
}

/** With `endpoints`, it says where each went. Without, it has the room to say what went wrong. */
export function deliveryTable({ base }: TenantVisit, rows: Row[], endpoints?: EndpointNames): Html {
  const error = ({ lastError }: Row): Html =>
    html`<span class="soft" title="${lastError}">${lastError}</span>`;
  const columns: Column<Row>[] = [
    ['Status', ({ status }) => statusBadge(status)],
    [
      'Event',
      ({ id, eventType }) =>
        html`<a class="row-link clipped" href="${base}/deliveries/${id}">${eventType}</a>`,
    ],
    endpoints
      ? [
          'Endpoint',
          (row) =>
            html`<span class="soft">${endpoints.urls.get(row.endpointId) ?? 'A deleted endpoint'}</span>`,
          'main',
        ]
      : [
          'Detail',
          (row) => (row.lastError ? error(row) : html`<code class="soft">${row.eventId}</code>`),
          'main',
        ],
    [
      'Answer',
      (row) =>
        html`<span title="${row.lastError}">${row.responseStatus ?? (row.lastError && row.lastError !== OWN_TROUBLE ? 'None' : NONE)}</span>`,
      'number',
    ],
    ['Attempts', ({ attemptCount }) => attemptCount, 'number'],
    ['Received', times, 'number'],
  ];
  return table(rows, columns, ({ id }) => id);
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
        select({ name: 'status', label: 'Status' }, [
          ['', 'Any'],
          ...DELIVERY_STATUSES.map((status): Choice => [status, STATUSES[status][1]]),
        ]),
        select({ name: 'endpointId', label: 'Endpoint' }, [['', 'Any'], ...endpoints.urls]),
        input({ name: 'eventType', label: 'Event type' }),
        input({ name: 'eventId', label: 'Event ID' }),
        TIME_RANGE,
      ],
    });
    const rows = log.show(
      deliveryTable(visit, log.rows, endpoints),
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
      lead: 'Each event on its way to an endpoint, newest first.',
      body: [log.filterBar, live('log', plainCard(rows))],
    };
  },
};
