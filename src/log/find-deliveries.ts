import { z } from 'zod';
import type { TenantRef } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { withoutScans } from '../db/index-walk.ts';
import { notFound } from '../errors/refusal.ts';
import { eventSearchText, type SearchBudget } from '../events/find-text.ts';
import { type Page, type PageRequest, pageFields, toPage } from '../input/page.ts';
import { text } from '../input/text.ts';
import { time, timeRangeFields } from '../input/time.ts';
import { Attempt, DELIVERY_STATUSES, LoggedDelivery } from './delivery-entities.ts';
import { searchDeliveries, searchDeliveriesForText } from './search-deliveries.ts';

export const deliveryQuery = z.strictObject({
  q: eventSearchText,
  endpointId: text(128).optional(),
  status: z.enum(DELIVERY_STATUSES).optional(),
  eventId: text(256).optional(),
  eventType: text(200).optional(),
  ...timeRangeFields,
  replayedSince: time.optional().describe('Only those that a replay or a recovery has restarted since then.'),
  ...pageFields(z.uuid()),
});

export async function findDelivery(db: Session, tenant: TenantRef, id: string): Promise<LoggedDelivery> {
  const [delivery] = await db.em.find(LoggedDelivery, { id, tenantKey: tenant.key });
  if (!delivery) throw notFound('delivery');
  return delivery;
}

/** An id that was deleted and taken again means the newer endpoint. */
async function keyOfEndpoint(db: Session, tenant: TenantRef, id: string): Promise<number | undefined> {
  const [endpoint] = await db.sql<{ key: number | null }>(
    'select max(key + 0) as key from endpoints where tenant_key = $1 and id = $2',
    [tenant.key, id],
  );
  return endpoint?.key ?? undefined;
}

export function listDeliveries(
  db: Session,
  tenant: TenantRef,
  { q, endpointId, limit, ...filters }: z.output<typeof deliveryQuery>,
  budget?: SearchBudget,
): Promise<Page<LoggedDelivery>> {
  return withoutScans(db, async (tx) => {
    const endpointKey = endpointId === undefined ? undefined : await keyOfEndpoint(tx, tenant, endpointId);
    if (endpointId !== undefined && endpointKey === undefined) return { data: [], nextCursor: null };
    const search = { ...filters, tenantKey: tenant.key, endpointKey };
    const page = q
      ? await searchDeliveriesForText(tx, search, q, limit, budget)
      : toPage(await searchDeliveries(tx, search, limit + 1), limit, (id) => id);
    const rows = await tx.em.find(LoggedDelivery, { id: { $in: page.data } }, { orderBy: { id: 'desc' } });
    // A delivery can move on between the two reads.
    const data = rows.filter(({ status }) => status === (filters.status ?? status));
    return { ...page, data };
  });
}

export async function listAttempts(
  db: Session,
  tenant: TenantRef,
  deliveryId: string,
  { limit, cursor }: PageRequest<number>,
): Promise<Page<Attempt>> {
  await findDelivery(db, tenant, deliveryId);
  const where = cursor === undefined ? { deliveryId } : { deliveryId, key: { $lt: cursor } };
  const attempts = await db.em.find(Attempt, where, { orderBy: { key: 'desc' }, limit: limit + 1 });
  return toPage(attempts, limit, ({ key }) => key);
}
