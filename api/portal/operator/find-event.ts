import { z } from 'zod';
import { notFound, Refusal } from '../../../src/errors/refusal.ts';
import { findTenantOfEvent } from '../../../src/events/find-events.ts';
import { identifier, text } from '../../../src/input/text.ts';
import { traceEvent } from '../../../src/log/trace-event.ts';
import { requireOrganization } from '../../../src/organizations/find-organizations.ts';
import { input } from '../forms/controls.ts';
import { inPageWords, plainWords } from '../forms/page-words.ts';
import { listing } from '../listing.ts';
import type { Page, Visit } from '../page.ts';
import { statusBadge } from '../tenant/delivery-log.ts';
import { eventHref } from '../tenant/events.ts';
import { type Content, html } from '../ui/html.ts';
import { badge, card, emptyState, facts, plainCard } from '../ui/parts.ts';
import { table } from '../ui/table.ts';
import { moment } from '../ui/times.ts';
import { environmentBadge, portalButton } from './open-portal.ts';

const search = z.object({ id: text(256).optional(), tenantId: identifier.optional() });

async function found(visit: Visit, id: string, tenantId: string | undefined): Promise<Content> {
  const {
    services: { db, directory },
    base,
  } = visit;
  const tenant = await (tenantId ? directory.tenantById(tenantId) : findTenantOfEvent(db, id));
  if (!tenant) throw notFound('tenant');
  const event = await traceEvent(db, tenant, id);
  const { name } = await requireOrganization(db, tenant.organizationId);
  const fates = [
    ...event.deliveries.map(({ endpointId, status, lastError }) => ({
      endpointId,
      state: statusBadge(status),
      message: lastError,
    })),
    ...event.otherEndpoints.map((other) => ({
      ...other,
      message: plainWords(other.message),
      state: badge('quiet', 'Not sent'),
    })),
  ];
  const details = facts([
    ['Organization', html`<a href="${base}/organizations/${tenant.organizationId}">${name}</a>`],
    ['Mode', environmentBadge(tenant.environment)],
    ['Received', moment(event.receivedAt)],
    ['Data', event.erased && 'Erased'],
  ]);
  const endpoints = table(fates, [
    ['Status', ({ state }) => state],
    [
      'Endpoint',
      ({ endpointId, message }) => html`<code>${endpointId}</code><small>${message}</small>`,
      'main',
    ],
  ]);
  const open = portalButton(visit, tenant.id, 'Open in the portal', eventHref({ base: '' }, event));
  return card(event.type, [details, fates.length > 0 && endpoints], open);
}

function noResult(title: string, advice: string): Content {
  return plainCard(emptyState('search', title, advice));
}

function whyNotFound(error: unknown): Content {
  if (!(error instanceof Refusal)) throw error;
  return noResult(
    error.kind === 'conflict' ? 'Several tenants use this ID' : 'Nothing found',
    inPageWords(error),
  );
}

export const findEventPage: Page<Visit> = {
  path: '/event',
  section: 'Find an event',
  needs: [],
  showsPayload: true,
  async show(visit) {
    const { filterBar, rows } = await listing(visit, {
      schema: search,
      find: async ({ id, tenantId }) => ({
        data: id ? [await found(visit, id, tenantId).catch(whyNotFound)] : [],
        nextCursor: null,
      }),
      filters: [
        input({ name: 'id', label: 'Event ID' }),
        input({ name: 'tenantId', label: 'Tenant ID', optional: true }),
      ],
      verb: 'Find',
    });
    const advice = "You will see whose it is, which endpoints got it, and why the others didn't.";
    return { title: 'Find an event', body: [filterBar, rows[0] ?? noResult('Paste an event ID', advice)] };
  },
};
