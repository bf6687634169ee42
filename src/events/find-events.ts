import { z } from 'zod';
import type { TenantRef } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { withoutScans } from '../db/index-walk.ts';
import { conflict, notFound } from '../errors/refusal.ts';
import { type Page, pageFields, toPage } from '../input/page.ts';
import { text } from '../input/text.ts';
import { timeRangeFields } from '../input/time.ts';
import { StoredEvent } from './event-entity.ts';
import { eventSearchText, type SearchBudget, toSearchPage } from './find-text.ts';
import { type EventPlace, type FoundEvent, searchEvents, searchEventsForText } from './search-events.ts';

export const MAX_PAGE_BYTES = 4 * 2 ** 20;
const MOST_TENANTS_LISTED = 100;
const MOST_TENANTS_NAMED = 10;

export const eventSourceId = z
  .uuid()
  .optional()
  .describe('Needed if several sources, or a published event too, use the id.');

export const eventQuery = z.strictObject({
  q: eventSearchText,
  type: text(200).optional(),
  subject: text(256).optional(),
  sourceId: z.uuid().optional(),
  ...timeRangeFields,
  ...pageFields(z.tuple([z.int().min(0).max(1e14), z.int()])),
});

/** Each source has ids of its own. With no `sourceKey`, a published event comes first. */
export async function findEvent(
  db: Session,
  tenant: TenantRef,
  id: string,
  sourceKey?: number,
): Promise<StoredEvent> {
  const where = { tenantKey: tenant.key, id, ...(sourceKey === undefined ? {} : { sourceKey }) };
  const event = await db.em.findOne(StoredEvent, where, { orderBy: { sourceKey: 'asc' } });
  if (!event) throw notFound('event');
  return event;
}

export interface NamedTenant extends TenantRef {
  organizationName: string;
}

/** For the operator, who has an event's id and wants to know whose it is. `tenants` has the first 100 by name. */
export async function listTenantsOfEvent(
  db: Session,
  id: string,
  sourceKey?: number,
): Promise<{ tenants: NamedTenant[]; total: number }> {
  const rows = await db.sql<NamedTenant & { total: number }>(
    `select t.key, t.id, t.environment, o.id as "organizationId", o.name as "organizationName",
       (count(*) over ())::integer as total
     from tenants t join organizations o on o.id = t.organization_id
     where t.key = any(array(select tenant_key from events where id = $1 and source_key = coalesce($2, source_key)))
     order by o.name, o.id, t.environment limit ${MOST_TENANTS_LISTED}`,
    [id, sourceKey],
  );
  return { tenants: rows.map(({ total: _, ...tenant }) => tenant), total: rows[0]?.total ?? 0 };
}

/** The one tenant that has the event. */
export async function findTenantOfEvent(db: Session, id: string, sourceKey?: number): Promise<TenantRef> {
  const { tenants, total } = await listTenantsOfEvent(db, id, sourceKey);
  if (!tenants[0]) throw notFound('event');
  if (total === 1) return tenants[0];
  const named = tenants
    .slice(0, MOST_TENANTS_NAMED)
    .map((tenant) => `${tenant.organizationName} (${tenant.environment}, ${tenant.id})`);
  const others = total > named.length ? `, and ${total - named.length} more` : '';
  throw conflict(
    'ambiguous_event_id',
    `These tenants each have such an event: ${named.join(', ')}${others}. Pick one with tenantId.`,
  );
}

/** A page ends early once it holds 4 MiB of payload, so that 200 large events never sit in memory. */
function fittingLimit(found: FoundEvent[], limit: number): number {
  let bytes = 0;
  const fitting = found.filter((event) => {
    bytes += event.bytes;
    return bytes <= MAX_PAGE_BYTES;
  });
  return Math.min(limit, fitting.length);
}

const positionOf = ({ time, key }: EventPlace): number[] => [time, key];

export async function listEvents(
  db: Session,
  tenant: TenantRef,
  { q, limit, ...filters }: z.output<typeof eventQuery>,
  budget?: SearchBudget,
): Promise<Page<StoredEvent>> {
  const search = { ...filters, tenantKey: tenant.key };
  const page = await withoutScans(db, async (tx): Promise<Page<EventPlace>> => {
    if (!q) {
      const found = await searchEvents(tx, search, limit + 1);
      return toPage(found, fittingLimit(found, limit), positionOf);
    }
    const findings = await searchEventsForText(tx, search, q, limit + 1, budget);
    return toSearchPage<EventPlace>(findings, fittingLimit(findings.found, limit), (event) => ({
      position: positionOf(event),
      time: event.time,
    }));
  });
  const key = { $in: page.data.map((row) => row.key) };
  const data = await db.em.find(StoredEvent, { key }, { orderBy: { receivedAt: 'desc', key: 'desc' } });
  return { ...page, data };
}
