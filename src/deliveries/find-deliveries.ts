import { z } from 'zod';
import { Conditions } from '../db/conditions.ts';
import type { Session } from '../db/database.ts';
import { type Page, type PageRequest, pageFields, toPage } from '../input/page.ts';
import { text } from '../input/text.ts';
import { time, timeRangeFields } from '../input/time.ts';
import type { TenantRef } from '../organizations/organization-entities.ts';
import { notFound } from '../refusal.ts';
import { Attempt, DELIVERY_STATUSES, type DeliveryStatus, LoggedDelivery } from './delivery-entities.ts';

export const deliveryQuery = z.strictObject({
  endpointId: text(128).optional(),
  status: z.enum(DELIVERY_STATUSES).optional(),
  eventId: text(256).optional(),
  eventType: text(200).optional(),
  ...timeRangeFields,
  replayedSince: time.optional().describe('Only those that a replay or a recovery has restarted since then.'),
  ...pageFields(z.uuid()),
});

const LEASED = 'select delivery_id from open_deliveries where due_at is not null and lease is not null';

const STATUS_CONDITIONS: Record<DeliveryStatus, string> = {
  pending: `status = 'pending' and id in (select delivery_id from open_deliveries where lease is null)`,
  delivering: `id = any(array(${LEASED}))`,
  failed: `trouble = 'failed' and id not in (${LEASED})`,
  delivered: `status = 'delivered'`,
  abandoned: `trouble = 'abandoned' and id not in (${LEASED})`,
};

export async function findDelivery(db: Session, tenant: TenantRef, id: string): Promise<LoggedDelivery> {
  const [delivery] = await db.em.find(LoggedDelivery, { id, tenantKey: tenant.key });
  if (!delivery) throw notFound('delivery');
  return delivery;
}

export async function listDeliveries(
  db: Session,
  tenant: TenantRef,
  query: z.output<typeof deliveryQuery>,
): Promise<Page<LoggedDelivery>> {
  const { endpointId, status, eventId, eventType, since, until, replayedSince, limit, cursor } = query;
  const where = new Conditions()
    .add((key) => `tenant_key = ${key}`, tenant.key)
    // An id that was deleted and taken again means the newer endpoint.
    .add(
      (id) => `endpoint_key = (select max(key + 0) from endpoints where tenant_key = $1 and id = ${id})`,
      endpointId,
    )
    .add(
      (id) => `event_key = any(array(select key from events where tenant_key = $1 and id = ${id}))`,
      eventId,
    )
    .add((name) => `event_type = ${name}`, eventType)
    .add((time) => `received_at >= ${time}`, since)
    .add((time) => `received_at <= ${time}`, until)
    .add((time) => `replayed_at >= ${time}`, replayedSince)
    .add((id) => `id < ${id}`, cursor);
  if (status) where.add(() => STATUS_CONDITIONS[status]);
  const rows = await db.sql<{ id: string }>(
    `select id from deliveries where ${where} order by id desc limit ${where.bind(limit + 1)}`,
    where.parameters,
  );
  const page = toPage(rows, limit, ({ id }) => id);
  const id = { $in: page.data.map((row) => row.id) };
  // A delivery can move on between the two reads.
  const data = await db.em.find(LoggedDelivery, status ? { id, status } : { id }, {
    orderBy: { id: 'desc' },
  });
  return { data, nextCursor: page.nextCursor };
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
