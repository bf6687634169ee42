import { z } from 'zod';
import { findEndpoint } from '../../../src/endpoints/find-endpoints.ts';
import { sendEvent } from '../../../src/endpoints/send-event.ts';
import { PUBLISHED } from '../../../src/engine/engine.ts';
import { conflict } from '../../../src/errors/refusal.ts';
import { eventQuery, listEvents } from '../../../src/events/find-events.ts';
import { parseInput } from '../../../src/input/parse-input.ts';
import { identifier, text } from '../../../src/input/text.ts';
import { counted } from '../../../src/input/words.ts';
import { type EventView, showEvents } from '../../../src/log/event-view.ts';
import { traceEvent } from '../../../src/log/trace-event.ts';
import { findSourceKey } from '../../../src/sources/find-sources.ts';
import { type Original, readOriginal } from '../../../src/sources/read-original.ts';
import { input } from '../forms/controls.ts';
import { plainWords } from '../forms/page-words.ts';
import { TIME_RANGE } from '../forms/time-range.ts';
import { listing } from '../listing.ts';
import { type Page, READ, READ_WRITE, type TenantVisit, type View } from '../page.ts';
import { bytesBlock, downloadBytes } from '../ui/bytes-view.ts';
import { type Html, html, withQuery } from '../ui/html.ts';
import { codeBlock, jsonBlock } from '../ui/json-view.ts';
import {
  badge,
  brief,
  card,
  chips,
  copyable,
  emptyState,
  facts,
  live,
  plainCard,
  postButton,
} from '../ui/parts.ts';
import { headerLines } from '../ui/request-view.ts';
import { table } from '../ui/table.ts';
import { moment } from '../ui/times.ts';
import { missedWords } from '../words/endpoint-words.ts';
import { deliveryTable } from './delivery-log.ts';
import { afterPress, endpointLink, endpointNames, sourceLink } from './endpoint-parts.ts';
import { SOUGHT_TEXT, typeFilter } from './log-filters.ts';

const whichEvent = z.object({ id: text(256), sourceId: z.guid().optional() });
const sending = z.object({ endpointId: identifier, eventId: text(256), eventSourceId: z.guid().optional() });

/** The id is in the query, because a source's sender may choose any text for it. */
export function eventPlace({ id, sourceId }: Pick<EventView, 'id' | 'sourceId'>): string {
  return withQuery('/event', { id, sourceId });
}

export function erasedCard(): Html {
  const advice = "Its data and your server's answers were cleared on request, so it can't be sent again.";
  return plainCard(emptyState('cross', 'This event was erased', advice));
}

const eventListPage: Page = {
  path: '/events',
  section: 'Events',
  needs: READ,
  showsPayload: true,
  async show(visit) {
    const {
      services: { db },
      tenant,
      base,
    } = visit;
    const events = await listing(visit, {
      schema: eventQuery,
      find: (query) => listEvents(db, tenant, query),
      filters: [
        SOUGHT_TEXT,
        await typeFilter(visit, 'type'),
        input({ name: 'subject', label: 'Subject' }),
        TIME_RANGE,
      ],
    });
    const rows = table(await showEvents(db, tenant, events.rows), [
      [
        'Type',
        (event) => html`<a class="row-link clipped" href="${base}${eventPlace(event)}">${event.type}</a>`,
      ],
      [
        'ID',
        ({ id, erased }) =>
          html`<span class="wrapping"><code class="soft">${brief(id)}</code> ${erased && badge('quiet', 'Erased')}</span>`,
        'main',
      ],
      ['From', ({ sourceId }) => (sourceId ? 'A source' : 'Published')],
      ['Received', ({ receivedAt }) => html`<span class="soft">${moment(receivedAt)}</span>`, 'number'],
    ]);
    const none = emptyState(
      'bolt',
      'No events yet',
      'Every event is kept here, even if no endpoint wants it.',
    );
    const noMatch = emptyState(
      'search',
      'No events match',
      'Widen the filters. Old events are removed after a while.',
    );
    const find = html`<form class="finder" action="${base}/event"><input name="id" aria-label="Event ID" placeholder="Event ID" required><button class="button">Find</button></form>`;
    return {
      title: 'Events',
      lead: "Open one to see which endpoints got it, and why the others didn't.",
      actions: find,
      body: [events.filterBar, plainCard(events.show(rows, none, noMatch))],
    };
  },
};

function originalCard(visit: TenantVisit, href: string, { body, forwarding }: Original): Html {
  const { contentType, headers } = forwarding;
  const kept = { ...(contentType !== null && { 'content-type': contentType }), ...headers };
  return card(
    'The request that came',
    [Object.keys(kept).length > 0 && codeBlock(headerLines(kept)), bytesBlock(visit, body, contentType)],
    html`<a href="${href}&download=original">Download ${counted(body.length, 'byte')}</a>`,
  );
}

async function showEvent(visit: TenantVisit): Promise<View | Response> {
  const {
    services: { db },
    tenant,
    form,
    base,
    canWrite,
  } = visit;
  const { id, sourceId } = parseInput(whichEvent, { id: form.text('id'), sourceId: form.text('sourceId') });
  const event = await traceEvent(db, tenant, id, await findSourceKey(db, sourceId));
  const endpoints = await endpointNames(visit);
  const sourceKey = (await findSourceKey(db, event.sourceId ?? undefined)) ?? PUBLISHED;
  const original = event.sourceId ? await readOriginal(db, tenant, { id: event.id, sourceKey }) : undefined;
  if (original && form.text('download') === 'original')
    return downloadBytes(visit, 'original', original.body);
  const { deliveries, otherEndpoints } = event;
  const whyNot = (other: (typeof otherEndpoints)[number]): string =>
    other.reason === 'off' && !event.erased
      ? missedWords(endpoints.destination(other)?.isActive ?? false)
      : plainWords(other.message);
  const which = { eventId: id, ...(event.sourceId && { eventSourceId: event.sourceId }) };
  const others = table(
    otherEndpoints,
    [
      [
        'Endpoint',
        (other) =>
          html`${endpointLink(visit, { ...other, endpointDeleted: false })}<small class="wrapping">${whyNot(other)}</small>`,
        'main',
      ],
      [
        'Action',
        ({ endpointId }) =>
          canWrite &&
          !event.erased &&
          endpoints.sourceKeyOf(endpointId) === sourceKey &&
          postButton(`${base}/events/send`, 'Send anyway', 'small', { endpointId, ...which }),
        'number',
      ],
    ],
    ({ endpointId }) => endpointId,
  );
  const payloads = (['data', 'changes', 'client'] as const).map(
    (part) =>
      event[part].text !== 'null' &&
      card(html`<code>${part}</code>`, jsonBlock(visit, part, event[part].text)),
  );
  const details = facts([
    ['ID', copyable(id, "the event's ID")],
    ['Occurred', moment(event.occurredAt)],
    ['Received', moment(event.receivedAt)],
    ['Source', await sourceLink(visit, event.sourceId)],
    ['Ordering key', event.orderingKey],
    ['Subjects', event.subjects.length > 0 && chips(event.subjects)],
  ]);
  const none = emptyState(
    'send',
    'It was sent to no endpoint',
    'No endpoint was on and wanted it when it arrived.',
  );
  return {
    title: event.type,
    up: ['Events', `${base}/events`],
    body: [
      live('trace', [
        card(
          'Deliveries',
          deliveries.length > 0 ? deliveryTable(visit, deliveries, endpoints.destination) : none,
        ),
        otherEndpoints.length > 0 && card("Endpoints that didn't get it", others),
      ]),
      html`<div class="columns even"><div class="stack">${event.erased ? erasedCard() : payloads}${original && originalCard(visit, base + eventPlace(event), original)}</div>${card('Details', details)}</div>`,
    ],
  };
}

export const eventPages: Page[] = [
  eventListPage,
  { path: '/event', section: 'Events', needs: READ, showsPayload: true, show: showEvent },
  {
    path: '/events/send',
    section: 'Events',
    needs: READ_WRITE,
    showsPayload: true,
    async submit(visit) {
      const { context, tenant, form, base } = visit;
      const { endpointId, eventId, eventSourceId } = parseInput(sending, Object.fromEntries(form.entries()));
      const endpoint = await findEndpoint(context.db, tenant, endpointId);
      // Each source has ids of its own, so the endpoint's source may have another event with this one.
      if (endpoint.sourceKey !== ((await findSourceKey(context.db, eventSourceId)) ?? PUBLISHED))
        throw conflict(
          'other_source',
          'That endpoint takes its events from somewhere else, so nothing was sent.',
        );
      const { deliveryId } = await sendEvent(context, endpoint, eventId);
      const text = await afterPress(visit, endpoint.key, 'The event is queued for this endpoint.');
      const event = base + eventPlace({ id: eventId, sourceId: eventSourceId ?? null });
      return { to: visit.hrefOf(`/deliveries/${deliveryId}`) ?? event, flash: { text } };
    },
  },
];
