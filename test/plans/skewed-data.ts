import { openDatabase } from '../../src/installation/open-database.ts';
import { cloneDatabase } from '../support/databases.ts';

export const [HUGE, SMALL, BLOCKED] = [1, 2, 3].map((key) => ({ key }));
/** Endpoints 1 to 8 are the huge tenant's, 9 is the small one's, and 10 and 11 are the blocked one's. */
export const ENDPOINTS = {
  busy: 1,
  rare: 5,
  parked: 6,
  ordered: 7,
  troubled: 8,
  small: 9,
  stuck: 10,
  idle: 11,
};
export const SOURCE_ID = '019b6c90-1200-7f64-a2d9-3e85b07c6f12';
export const START = Date.now() - 86_400_000;

/** A database whose statistics change only when a test says so. */
export async function openTenants() {
  const { url, drop } = await cloneDatabase();
  const db = await openDatabase(url, { statementTimeoutMs: 60_000 });
  await db.sql(`
    do $$ declare name text; begin
      for name in select tablename from pg_tables where schemaname = 'public' loop
        execute format('alter table %I set (autovacuum_enabled = off)', name);
      end loop;
    end $$;
    with organization as (
      insert into organizations (id, name, plan, suspended, alert_emails, allow_private_targets, created_at, updated_at)
      select gen_random_uuid(), key, 'pro', false, '{}', '{}', now(), now() from generate_series(1, 3) key returning id, name)
    insert into tenants (key, id, organization_id, environment) select name::integer, name, id, 'live' from organization;
    insert into sources (key, tenant_key, id, name, profile, created_at, updated_at)
    values (1, 1, '${SOURCE_ID}', 'Help desk', 'standard', now(), now());
    insert into endpoints (key, tenant_key, id, url, event_types, profile, header_names, created_at, updated_at)
    select key, case when key < 9 then 1 when key = 9 then 2 else 3 end, key, 'https://example.com', '{*}', 'custas', '{}', now(), now()
    from generate_series(1, 11) key;
    insert into gates (endpoint_key, tenant_key, active, paused, suspended, auto_resume, ordered, max_concurrency)
    select key, tenant_key, true, false, false, true, key = ${ENDPOINTS.ordered}, 10 from endpoints;
    insert into meters (endpoint_key) select key from endpoints;
    update capacity set tenant_share = 100, endpoint_share = 10`);
  return { db, close: () => db.close().then(drop) };
}

/**
 * Adds events `from` to `to`, one a second from START, each with a delivery. Every column is SQL over `n`.
 * `delay` is how many milliseconds after its event a delivery was made, and `stage` is null unless it is open.
 * `earlierSuccesses` is how often it was delivered and then replayed.
 */
export function addHistory(db, from, to, columns) {
  const { endpoint, type = `'common'`, status = `'delivered'`, stage = 'null', delay = '0' } = columns;
  const { subjects = 'null', source = '0', replayed = 'false', time = 'n * 1000' } = columns;
  const { earlierSuccesses = '0' } = columns;
  return db.sql(`
    with given as materialized (
      select nextval('event_keys') as key, n, (${endpoint}) as endpoint_key, (${type}) as type, (${status}) as status,
        (${stage})::text as stage, ${START} + (${time}) as received, ${START} + (${time}) + (${delay}) as made
      from generate_series(${from}, ${to}) n
    ), seeded as materialized (
      select given.*, tenant_key, case when ordered then 'key' end as ordering_key,
        'epoch'::timestamptz + received * interval '1 ms' as received_at, 'epoch'::timestamptz + made * interval '1 ms' as created_at,
        (lpad(to_hex(made), 12, '0') || '7000' || '8' || left(md5(n::text), 15))::uuid as id
      from given join gates using (endpoint_key) order by key
    ), stored as (
      insert into events (key, tenant_key, received_at, occurred_at, id, type, ordering_key, subjects, source_key, data)
      select key, tenant_key, received_at, received_at, 'evt' || n, type, ordering_key, (${subjects})::text[], ${source}, '{}' from seeded
    ), logged as (
      insert into deliveries (id, event_key, received_at, created_at, queued_at, tenant_key, endpoint_key, event_type, status,
        abandoned_at, replayed_at)
      select id, key, received_at, created_at, created_at, tenant_key, endpoint_key, type, status,
        case when status = 'abandoned' then created_at end, case when ${replayed} then created_at end
      from seeded
    ), attempted as (
      insert into attempts (delivery_id, started_at, endpoint_key, number, duration_ms, probe, response_status)
      select id, created_at, endpoint_key, 1, 5, false, 200 from seeded, generate_series(1, ${earlierSuccesses})
      union all
      select id, created_at, endpoint_key, 1, 5, false, case status when 'delivered' then 200 + n % 2 * 99 else 500 end
      from seeded where status <> 'pending'
    )
    insert into open_deliveries (delivery_id, event_key, endpoint_key, ordering_key, stage, job_number, due_at, lease, lease_until)
    select id, key, endpoint_key, ordering_key, replace(stage, 'leased', 'ticketed'),
      case when stage in ('delayed', 'leased') then nextval('work_numbers') end,
      case stage when 'delayed' then now() + interval '1 hour' when 'leased' then now() end,
      case stage when 'leased' then nextval('work_numbers') end, case stage when 'leased' then now() + interval '1 hour' end
    from seeded where stage is not null`);
}

/** So many gates that reading them all shows. */
const CROWD_GATES = 2000;

/** Twenty more tenants of a hundred endpoints each, with nothing to send. */
function addCrowd(db) {
  return db.sql(`
    insert into tenants (key, id, organization_id, environment)
    select key, key, (select organization_id from tenants where key = 1), key from generate_series(10, 9 + ${CROWD_GATES / 100}) key;
    insert into endpoints (key, tenant_key, id, url, event_types, profile, header_names, created_at, updated_at)
    select key, key / 100, key, 'https://example.com', '{*}', 'custas', '{}', now(), now()
    from generate_series(1000, 999 + ${CROWD_GATES}) key;
    insert into gates (endpoint_key, tenant_key, active, paused, suspended, auto_resume, ordered, max_concurrency)
    select key, tenant_key, true, false, false, true, false, 10 from endpoints where key >= 1000;
    insert into meters (endpoint_key) select key from endpoints where key >= 1000`);
}

/** 36,000 deliveries, in which whatever is rare is also old. Each large group has at least 4,000. */
export async function addSkewedHistory(db) {
  const { rare, parked, ordered, troubled, small, stuck, idle } = ENDPOINTS;
  const waiting = { status: `'pending'`, stage: `'parked'` };
  for (const [from, to, columns] of [
    [1, 100, { endpoint: small }],
    [101, 110, { endpoint: rare, type: `'rare'`, subjects: `'{rare}'`, source: '1', replayed: 'true' }],
    [111, 120, { endpoint: 1, status: `'failed'`, stage: `'delayed'` }],
    [121, 130, { endpoint: 1, status: `'abandoned'` }],
    [131, 200, { endpoint: `case when n % 2 = 0 then ${stuck} else ${parked} end` }],
    [201, 5000, { endpoint: stuck, ...waiting }],
    [5001, 9000, { endpoint: troubled, status: `'abandoned'` }],
    [9001, 13_000, { endpoint: troubled, status: `'failed'`, stage: `'delayed'` }],
    [
      13_001,
      17_000,
      { endpoint: ordered, ...waiting, stage: `case when n = 13001 then 'parked' else 'blocked' end` },
    ],
    [17_001, 29_000, { endpoint: '1 + n % 4', subjects: `'{common}'` }],
    [29_001, 29_010, { endpoint: idle }],
    [29_011, 36_000, { endpoint: parked, ...waiting }],
  ]) {
    await addHistory(db, from, to, columns);
  }
  await addCrowd(db);
  await db.sql(`update gates set paused = true where endpoint_key = ${stuck}`);
  await db.sql(`select gin_clean_pending_list('events_by_subject')`);
}
