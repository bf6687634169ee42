import { z } from 'zod';
import { listTenantsOfEvent, type NamedTenant } from '../../../src/events/find-events.ts';
import { text } from '../../../src/input/text.ts';
import { count } from '../../../src/input/words.ts';
import { type EventOrigin, listEventOrigins, traceEvent } from '../../../src/log/trace-event.ts';
import { input } from '../forms/controls.ts';
import { plainWords } from '../forms/page-words.ts';
import { listing } from '../listing.ts';
import type { Page, Visit } from '../page.ts';
import { statusBadge } from '../tenant/delivery-log.ts';
import { eventPlace } from '../tenant/events.ts';
import { type Content, type Html, html, withQuery } from '../ui/html.ts';
import { badge, card, emptyState, facts, linkButton, plainCard } from '../ui/parts.ts';
import { table } from '../ui/table.ts';
import { moment } from '../ui/times.ts';
import { sentElsewhere } from '../words/delivery-words.ts';
import { missedWords } from '../words/endpoint-words.ts';
import { endpointButton, endpointCell, ownerLink, reasonBadge } from './endpoint-rows.ts';
import { portalButton } from './open-portal.ts';

const search = z.object({ id: text(256).optional() });

function noResult(title: string, advice: string): Html {
  return plainCard(emptyState('search', title, advice));
}

async function eventCard(visit: Visit, tenant: NamedTenant, id: string, origin: EventOrigin): Promise<Html> {
  const event = await traceEvent(visit.services.db, tenant, id, origin.sourceKey);
  const fates = [
    ...event.deliveries.map((delivery) => ({
      url: delivery.endpointUrl,
      note: [delivery.status !== 'delivered' && delivery.lastError, sentElsewhere(delivery)]
        .filter(Boolean)
        .join(' '),
      badges: [
        statusBadge(delivery.status),
        delivery.waitingReason && reasonBadge(delivery.waitingReason),
        delivery.endpointDeleted && badge('quiet', 'Endpoint deleted'),
      ],
      button: portalButton(visit, tenant.id, 'Open delivery', `/deliveries/${delivery.id}`),
    })),
    ...event.otherEndpoints.map(({ endpointId, endpointUrl, reason, message }) => ({
      url: endpointUrl,
      note: reason === 'off' && !event.erased ? missedWords() : plainWords(message),
      badges: [badge('quiet', 'Not sent')],
      button: endpointButton(visit, tenant.id, endpointId),
    })),
  ];
  const details = facts([
    ['Organization', ownerLink(visit, tenant)],
    ['Source', origin.sourceName],
    ['Received', moment(event.receivedAt)],
    ['Data', event.erased && 'Erased'],
  ]);
  const endpoints = table(fates, [
    ['Endpoint', ({ url, note }) => endpointCell(url, note), 'main'],
    ['Status', ({ badges }) => html`<div class="actions unwrapped">${badges}</div>`],
    ['Portal', ({ button }) => button, 'number'],
  ]);
  const open = portalButton(visit, tenant.id, 'Open in the portal', eventPlace(event));
  return card(event.type, [details, fates.length > 0 && endpoints], open);
}

function whichTenant(visit: Visit, id: string, tenants: NamedTenant[], total: number): Html {
  const show = (tenantId: string): Html =>
    linkButton(withQuery(visit.path, { id, tenantId }), 'Show its event', 'small');
  return card(`${count(total)} tenants have an event with this ID`, [
    table(tenants, [
      ['Organization', (tenant) => ownerLink(visit, tenant), 'main'],
      ['Event', (tenant) => show(tenant.id), 'number'],
    ]),
    total > tenants.length &&
      html`<p class="card-note">These are the first ${tenants.length} by name. For another, open its portal and look under Events.</p>`,
  ]);
}

async function found(visit: Visit, id: string): Promise<Content> {
  const { db } = visit.services;
  const { tenants, total } = await listTenantsOfEvent(db, id);
  if (!tenants[0])
    return noResult('No event has this ID', 'It must match exactly. Old events are removed after a while.');
  const tenant = total === 1 ? tenants[0] : tenants.find(({ id }) => id === visit.form.text('tenantId'));
  const cards: Content[] = [];
  // One at a time, since each loads a payload.
  if (tenant)
    for (const origin of await listEventOrigins(db, tenant, id))
      cards.push(await eventCard(visit, tenant, id, origin));
  return [cards, total > 1 && whichTenant(visit, id, tenants, total)];
}

export const findEventPage: Page<Visit> = {
  path: '/event',
  section: 'Find an event',
  needs: [],
  showsPayload: true,
  async show(visit) {
    const { filterBar, rows } = await listing(visit, {
      schema: search,
      find: async ({ id }) => ({ data: id ? [await found(visit, id)] : [], nextCursor: null }),
      filters: input({ name: 'id', label: 'Event ID' }),
      verb: 'Find',
    });
    const advice = "You will see whose it is, which endpoints got it, and why the others didn't.";
    return { title: 'Find an event', body: [filterBar, rows[0] ?? noResult('Paste an event ID', advice)] };
  },
};
