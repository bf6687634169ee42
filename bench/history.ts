import { Database } from '../src/db/database.ts';
import type { ProductTenant } from './hookwright.ts';
import type { Lab } from './lab.ts';
import { eventText } from './payload.ts';

/** Small enough for one statement to end within its time limit on a busy machine. */
const CHUNK = 25_000;

export interface History {
  count: number;
  /** The events are spread evenly over this stretch, in hours before now. */
  hoursAgo: [from: number, to: number];
  status: 'delivered' | 'abandoned' | 'pending';
  /** Without it, each delivery has the first type of its endpoint. */
  type?: string;
  /** Without them, all the tenant's endpoints take turns. */
  endpointIds?: string[];
}

// The rows are those that publishing and one attempt leave, with the id that uuid_v7 gives at that time.
const SEED = `
  with targets as (
    select array_agg(key order by key) as keys, array_agg(event_types[1] order by key) as types, min(tenant_key) as tenant_key
    from endpoints where id = any($1)
  ), seeded as materialized (
    select nextval('event_keys') as key, tenant_key, keys[1 + n % cardinality(keys)] as endpoint_key,
      coalesce($2, types[1 + n % cardinality(keys)]) as type, 'epoch'::timestamptz + ms * interval '1 ms' as at,
      (lpad(to_hex(ms), 12, '0') || '7000' || right(gen_random_uuid()::text, 17))::uuid as id
    from targets, generate_series($3::integer, $4) n, lateral (select ($5::float8 + n * $6::float8)::bigint) _(ms)
  ), stored as (
    insert into events (key, tenant_key, received_at, occurred_at, id, type, source_key, data)
    select key, tenant_key, at, at, id, type, 0, $7 from seeded
  ), logged as (
    insert into deliveries (id, event_key, received_at, created_at, queued_at, tenant_key, endpoint_key, event_type, status,
      attempt_count, abandoned_at)
    select id, key, at, at, at, tenant_key, endpoint_key, type, $8, ($8 <> 'pending')::integer, case $8 when 'abandoned' then at end
    from seeded
  ), attempted as (
    insert into attempts (delivery_id, started_at, endpoint_key, number, duration_ms, probe, address, response_status, response_body)
    select id, at, endpoint_key, 1, 12, false, '127.0.0.1', case $8 when 'delivered' then 200 else 500 end, 'ok'
    from seeded where $8 <> 'pending'
  )
  insert into open_deliveries (delivery_id, event_key, endpoint_key, stage)
  select id, key, endpoint_key, 'parked' from seeded where $8 = 'pending'`;

/** Stores events of 1 KB with a delivery each, by SQL, on two connections. */
export async function addHistory({ product }: Lab, tenant: ProductTenant, history: History): Promise<void> {
  const { count, hoursAgo, status, type, endpointIds = tenant.endpointIds } = history;
  const start = Date.now() - hoursAgo[0] * 3_600_000;
  const gapMs = ((hoursAgo[0] - hoursAgo[1]) * 3_600_000) / count;
  const data = JSON.stringify(JSON.parse(eventText('', 'history', 0)).data);
  let next = 0;
  const connection = async (): Promise<void> => {
    while (next < count) {
      const first = next;
      next = Math.min(count, next + CHUNK);
      await product.db.sql(SEED, [endpointIds, type, first, next - 1, start, gapMs, data, status]);
    }
  };
  await Promise.all([connection(), connection()]);
}

/** Does now the upkeep that a history of weeks would have had, so that it doesn't fall into a measurement. */
export async function settleHistory({ product }: Lab): Promise<void> {
  const db = new Database(product.databaseUrl, { statementTimeoutMs: 600_000 });
  await db.sql('vacuum analyze');
  await db.sql('checkpoint');
  await db.close();
}

/** The events of one trial: enough for some seconds at full size, and few beside the history that they add to. */
export function trialEvents({ size }: Lab): number {
  return Math.max(1000, size * 0.015);
}
