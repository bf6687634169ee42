import { expect, vi } from 'vitest';
import { SWEEP_EVERY_MS } from '../../src/engine/shared/thresholds.ts';
import { apiClient, succeed } from './api-client.ts';

/** Waits until what `read` gives matches, and returns it. */
export function eventually(read, expected, timeout = 30_000) {
  const check = async () => {
    const value = await read();
    if (typeof expected === 'object') expect(value).toMatchObject(expected);
    else expect(value).toBe(expected);
    return value;
  };
  return vi.waitFor(check, { timeout, interval: 200 });
}

/** An answer that is held back until `release(status)`. */
export function heldAnswer() {
  const { promise, resolve } = Promise.withResolvers();
  return Object.assign(() => promise, { release: resolve });
}

export const act = (tenant, delivery, action) =>
  tenant.post(`/v1/webhook-deliveries/${delivery.id}/${action}`, {});

/** Oldest first. */
export const attemptsOf = async (tenant, delivery) =>
  (await tenant.all(`/v1/webhook-deliveries/${delivery.id}/attempts`)).reverse();

/** How many of the tenant's deliveries have each status. */
export async function statusCounts(tenant) {
  const groups = Object.groupBy(await tenant.deliveries(), ({ status }) => status);
  return Object.fromEntries(Object.entries(groups).map(([status, { length }]) => [status, length]));
}

export const acceptedIds = (receiver) =>
  receiver.requests.filter(({ status }) => status === 200).map(({ json }) => json.id);

export const suspend = (platform, tenant, suspended) =>
  succeed(platform.admin.patch(`/v1/admin/organizations/${tenant.organization.id}`, { suspended }));

/** Changes the endpoint's gate or meter by SQL, which is how tests let time pass. Returns its row. */
const setIn = (table) => async (platform, endpoint, assignments) => {
  const [row] = await platform.sql(
    `update ${table} set ${assignments} where endpoint_key = (select key from endpoints where id = $1) returning *`,
    [endpoint.id],
  );
  return row;
};
export const setGate = setIn('gates');
export const setMeter = setIn('meters');

/** Waits until a whole sweep has run, so that whatever it would start has been started. */
export async function afterSweep(platform) {
  const [{ now }] = await platform.sql('select now()::text');
  const isLater = `select swept_at > $1::timestamptz + interval '${SWEEP_EVERY_MS} ms' as swept from capacity`;
  await eventually(() => platform.sql(isLater, [now]), [{ swept: true }]);
}

export async function jobsOf(queue, deliveries, states = ['delayed', 'waiting', 'active']) {
  const ids = new Set(deliveries.map(({ id }) => id));
  return (await queue.getJobs(states)).filter((job) => ids.has(job?.data.deliveryId));
}

export async function delayedJobOf(queue, delivery) {
  const [job] = await eventually(() => jobsOf(queue, [delivery], ['delayed']), { length: 1 });
  return job;
}

export function boardClient(platform, password = platform.settings.ADMIN_TOKEN) {
  const authorization = `Basic ${btoa(`anyone:${password}`)}`;
  return apiClient(() => `${platform.url}/admin/queues`, undefined, { authorization });
}

/** One statement sees one snapshot, so this holds even while the engine is busy. */
export async function expectBalancedBooks(platform) {
  const faults = await platform.sql(`
    select 'tickets differ from ticketed rows' as fault, endpoint_key::text as id from gates g left join meters using (endpoint_key)
    where tickets is distinct from (select count(*) from open_deliveries where endpoint_key = g.endpoint_key and stage = 'ticketed')
    union all
    select 'a tenant''s tickets differ from its gates''', tenant_key::text
    from (select tenant_key, sum(tickets) from gates join meters using (endpoint_key) group by 1) gated
      left join tenant_meters using (tenant_key)
    where coalesce(tickets, 0) <> sum or (counted > 0 and tenant_key not in (select tenant_key from busy_tenants))
    union all
    select 'parked before where admission looks', delivery_id::text from open_deliveries join meters using (endpoint_key)
    where stage = 'parked' and event_key < parked_from and ordering_key is distinct from ''
    union all
    select 'open row and status disagree', coalesce(id, delivery_id)::text
    from deliveries full join open_deliveries on delivery_id = id
    where coalesce(status in ('pending', 'failed') or (status = 'abandoned' and probe is true), false)
      <> (delivery_id is not null)
    union all
    select 'stage does not fit its job or lease', delivery_id::text from open_deliveries
    where (stage in ('parked', 'blocked')) <> (job_number is null)
      or (stage in ('parked', 'blocked')) <> (due_at is null)
      or (lease is not null and stage <> 'ticketed')
    union all
    select 'delivery without its event', id::text from deliveries
    where not exists(select from events where key = event_key)
    union all
    select 'attempt without its delivery', delivery_id::text from attempts
    where not exists(select from deliveries where id = delivery_id)
    union all
    select 'missed event that is gone', event_key::text from missed_events
    where not exists(select from events where key = event_key)`);
  expect(faults).toEqual([]);
}

/** Waits until the event's newest delivery matches. Unlike `expect.poll`, it works in concurrent tests. */
export const deliveryOf = (tenant, eventId, expected = {}) =>
  eventually(async () => (await tenant.deliveries({ eventId }))[0] ?? 'no delivery', {
    eventId,
    ...expected,
  });
