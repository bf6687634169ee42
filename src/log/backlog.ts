import { z } from 'zod';
import { ENVIRONMENTS } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { type Page, type PageRequest, pageFields, toPage } from '../input/page.ts';
import { GATE_REASON, GATE_REASONS } from './gate-reasons.ts';

export const backlogQuery = z.strictObject(pageFields(z.int32().min(0)));

export const backlogEntry = z.object({
  organizationId: z.string(),
  organizationName: z.string(),
  tenantId: z.string(),
  environment: z.enum(ENVIRONMENTS),
  endpointId: z.string(),
  endpointUrl: z.string(),
  waiting: z.int(),
  oldestReceivedAt: z.date().describe('When the oldest waiting event arrived.'),
  oldestAgeSeconds: z.int(),
  reason: z.enum([
    ...GATE_REASONS,
    'own_trouble',
    'retrying',
    'rate_limited',
    'at_concurrency',
    'waiting_for_worker',
  ]),
  cause: z
    .string()
    .nullable()
    .describe('What went wrong on our side, if a waiting delivery is in own trouble.'),
});

export type BacklogEntry = z.output<typeof backlogEntry>;
export type WaitingReason = BacklogEntry['reason'];

/** The endpoints with the most waiting deliveries, over all tenants. A position is a count of entries. */
export async function listBacklog(
  db: Session,
  { limit, cursor = 0 }: PageRequest<number>,
): Promise<Page<BacklogEntry>> {
  const rows = await db.sql<Omit<BacklogEntry, 'oldestReceivedAt'> & { oldest: string }>(
    `select o.id as "organizationId", o.name as "organizationName", t.id as "tenantId", t.environment,
       e.id as "endpointId", e.url as "endpointUrl", waiting::integer, to_json(received_at) as oldest,
       greatest(0, date_part('epoch', now() - received_at))::integer as "oldestAgeSeconds",
       coalesce(${GATE_REASON}, case when cause is not null then 'own_trouble'
         when delayed * 2 > waiting then 'retrying'
         when (select wake_at is not null from meters where endpoint_key = e.key order by era desc limit 1) then 'rate_limited'
         when leased > 0 then 'at_concurrency' else 'waiting_for_worker' end) as reason, cause
     from (
       select endpoint_key, count(*) - count(lease) as waiting, count(lease) as leased,
         count(*) filter (where stage = 'delayed') as delayed, min(event_key) filter (where lease is null) as oldest_key,
         max(own_trouble_cause) as cause
       from open_deliveries group by endpoint_key
     ) counted
     join lateral (select * from gates where endpoint_key = counted.endpoint_key limit 1) g on true
     join lateral (select * from endpoints where key = counted.endpoint_key limit 1) e on e.deleted_at is null
     join tenants t on t.key = e.tenant_key
     join organizations o on o.id = t.organization_id
     join lateral (select received_at from events where key = oldest_key limit 1) oldest on true
     order by waiting desc, e.key limit $1 offset $2`,
    [limit + 1, cursor],
  );
  const entries = rows.map(({ oldest, ...row }) => ({ ...row, oldestReceivedAt: new Date(oldest) }));
  return toPage(entries, limit, () => cursor + limit);
}
