import { randomUUID } from 'node:crypto';
import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Readmitter } from '../../src/engine/admit/readmit-deliveries.ts';
import { storeEvents } from '../../src/engine/publish/publish-events.ts';
import { expireLeases, reviewGates, startProbes } from '../../src/engine/sweep/sweep.ts';
import { claim, delayedJobsOf, record } from '../plans/routine-scenarios.ts';
import { openTenants } from '../plans/skewed-data.ts';

const SLOTS = 120;
const ENDPOINTS_EACH = 4;
const TENANTS = [11, 12, 13, 14, 15];
const endpointsOf = (tenant) => Array.from({ length: ENDPOINTS_EACH }, (_, index) => tenant * 100 + index);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

let lab = null;
/** The jobs that hold tickets, oldest first. */
let queue = [];

beforeAll(async () => {
  lab = await openTenants();
  await lab.db.sql(`
    insert into tenants (key, id, organization_id, environment)
    select key, key, (select organization_id from tenants where key = 1), key from unnest('{${TENANTS}}'::integer[]) key;
    insert into endpoints (key, tenant_key, id, url, event_types, profile, header_names, created_at, updated_at)
    select key, key / 100, key, 'https://example.com', '{*}', 'custas', '{}', now(), now()
    from unnest('{${TENANTS.flatMap(endpointsOf)}}'::integer[]) key;
    insert into gates (endpoint_key, tenant_key, active, paused, suspended, auto_resume, ordered, max_concurrency)
    select key, tenant_key, true, false, false, true, false, 1000 from endpoints where key > 1000;
    insert into meters (endpoint_key) select key from endpoints where key > 1000`);
});
afterAll(() => lab?.close());

async function reset(window = 1000) {
  queue = [];
  await lab.db.sql(`
    delete from open_deliveries; delete from busy_tenants; delete from tenant_meters; update meters set tickets = 0;
    update gates set paused = false, active = true, probe_at = null,
      window_size = ${window};
    update capacity set tenant_share = ${SLOTS * 0.75}, endpoint_share = 1000`);
}

/** Publishes `count` events, which go to the tenant's endpoints in turn. */
async function publish(tenantKey, count) {
  const routed = Array.from({ length: count }, (_, index) => ({
    event: {
      ...{
        tenantKey,
        sourceKey: 0,
        id: randomUUID(),
        mayRepeat: false,
        type: 'common',
        occurredAt: new Date(),
      },
      ...{ orderingKey: null, client: null, changes: null, data: '{}' },
    },
    endpointKeys: [endpointsOf(tenantKey)[index % ENDPOINTS_EACH]],
    filteredOut: [],
  }));
  queue.push(...(await storeEvents(lab.db, routed)).jobs);
}

async function deliver(count) {
  const jobs = queue.splice(0, count);
  if (jobs.length > 0) queue.push(...(await record(lab.db, await claim(lab.db, jobs), 'delivered')));
  return jobs.length;
}

const sweep = async () => queue.push(...(await reviewGates(lab.db, {})));
const held = () =>
  TENANTS.map((key) => queue.filter((job) => endpointsOf(key).includes(Number(job.endpointId))).length);

test('a lone tenant gets three quarters of the slots, and each that follows most of what is left', async () => {
  await reset();
  for (const tenant of TENANTS) await publish(tenant, 200);
  expect(held()).toEqual([90, 15, 2, 1, 1]);
});

test('busy tenants settle on equal shares, which leave a tenth of the slots free', async () => {
  await reset();
  for (const tenant of TENANTS) await publish(tenant, 600);
  for (let round = 0; round < 40; round++) await deliver(25);
  expect(Math.max(...held()) - Math.min(...held())).toBeLessThanOrEqual(6);
  expect(sum(held())).toBeGreaterThan(SLOTS * 0.8);
  expect(sum(held())).toBeLessThanOrEqual(SLOTS * 0.9);
});

test('the slots that one tenant leaves go to a waiting one in the same commit', async () => {
  await reset();
  await publish(11, 90);
  await publish(12, 200);
  await deliver(90);
  expect(held()).toEqual([0, 90, 0, 0, 0]);
});

test('a waiting tenant that is locked holds up neither a result nor the sweep, and is served later', async () => {
  await reset();
  await publish(11, 90);
  await publish(12, 200);
  await lab.db.transaction(async (tx) => {
    await tx.sql('select from tenants where key = 12 for no key update');
    await deliver(90);
    await sweep();
  });
  expect(held()).toEqual([0, 15, 0, 0, 0]);
  await sweep();
  expect(held()).toEqual([0, 90, 0, 0, 0]);
});

test("a window doesn't grow while it is the tenant's share that holds deliveries back", async () => {
  await reset(100);
  await publish(11, 400);
  await deliver(8);
  expect(await lab.db.sql('select distinct window_size from gates')).toEqual([{ window_size: 100 }]);
});

test('the sweep mends a wrong count of busy tenants, and finds a backlog that nothing points to', async () => {
  await reset();
  await lab.db.sql(
    `insert into busy_tenants values (11); update gates set paused = true where tenant_key = 13;
     insert into tenant_meters (tenant_key, tickets, counted, at_share, starved) values (11, 500, 500, false, '{}')`,
  );
  await publish(12, 40);
  await publish(13, 1);
  expect(held()).toEqual([0, 1, 0, 0, 0]);
  await lab.db.sql('update gates set paused = false');
  await expect.poll(() => sweep().then(held), { interval: 1 }).toEqual([0, 40, 1, 0, 0]);
});

test.for([
  { backlogged: 12, dead: [13, 14] },
  { backlogged: 14, dead: [12, 13] },
])(
  "probes keep to their tenants' shares, and tenant $backlogged's backlog doesn't shut them out",
  async ({ backlogged, dead }) => {
    await reset();
    await lab.db.sql('update gates set paused = true where tenant_key = any($1)', [dead]);
    await publish(11, 200);
    await publish(backlogged, 200);
    for (const tenant of dead) await publish(tenant, ENDPOINTS_EACH);
    await lab.db.sql(
      `update gates set paused = false, active = false, probe_at = now(), probe_until = 'infinity'
     where tenant_key = any($1) or endpoint_key = $2`,
      [dead, endpointsOf(backlogged).at(-1)],
    );
    const heldBy = (tenant) => held()[TENANTS.indexOf(tenant)];
    expect(heldBy(backlogged)).toBe(15);
    queue.push(...(await startProbes(lab.db, {})));
    expect(heldBy(backlogged)).toBe(16);
    expect(sum(dead.map(heldBy))).toBeLessThan(2 * ENDPOINTS_EACH - 2);
    expect(Math.min(...dead.map(heldBy))).toBeGreaterThan(0);
  },
);

/** Fails the oldest ticketed delivery, and returns its job as it was and as it now waits. */
async function failOne() {
  const jobs = queue.splice(0, 1);
  await record(lab.db, await claim(lab.db, jobs), 'failed');
  return [jobs[0], ...(await delayedJobsOf(lab.db, jobs))];
}

test('only the job that waits out a gap can skip it, and a copy from before waits again', async () => {
  await reset();
  await publish(11, 1);
  const readmitter = new Readmitter({ db: lab.db, enqueue: () => {} });
  const [fresh, firstRetry] = await failOne();
  expect(await readmitter.readmit(fresh)).toMatchObject({ dueAt: firstRetry.dueAt });
  expect(await readmitter.readmit(firstRetry)).toBe('ticketed');
  queue.push(firstRetry);
  const [, secondRetry] = await failOne();
  expect(await readmitter.readmit(firstRetry)).toMatchObject({ dueAt: secondRetry.dueAt });
  expect(await lab.db.sql('select stage from open_deliveries')).toEqual([{ stage: 'delayed' }]);
});

test("a tenant that is locked has its own retries, leases and probes put off, and nobody else's", async () => {
  await reset();
  const readmitter = new Readmitter({ db: lab.db, enqueue: () => {} });
  const retries = [];
  for (const tenant of [11, 12]) {
    await publish(tenant, 2);
    retries.push((await failOne())[1]);
    await claim(lab.db, queue.splice(0));
  }
  await lab.db.sql(`
    update open_deliveries set due_at = now(), lease_until = now() where lease is not null;
    update gates set paused = true where endpoint_key in (1102, 1202)`);
  for (const tenant of [11, 12]) await publish(tenant, 3);
  await lab.db.sql(
    `update gates set paused = false, active = false, probe_at = now(), probe_until = 'infinity' where paused`,
  );

  const endpointsIn = (jobs) => jobs.map(({ endpointId }) => Number(endpointId));
  await lab.db.transaction(async (tx) => {
    await tx.sql('select from tenants where key = 11 for no key update');
    const woken = readmitter.wake(1100);
    expect(await Promise.all(retries.map((job) => readmitter.readmit(job)))).toEqual([
      { ...retries[0], delayMs: 1000 },
      'ticketed',
    ]);
    await woken;
    expect(endpointsIn(await expireLeases(lab.db, {}))).toEqual([1201]);
    expect(endpointsIn(await startProbes(lab.db, {}))).toEqual([1202]);
  });
  await expect.poll(() => readmitter.readmit(retries[0])).toBe('ticketed');
  expect(endpointsIn(await expireLeases(lab.db, {}))).toEqual([1101]);
  expect(endpointsIn(await startProbes(lab.db, {}))).toEqual([1102]);
});

test('whatever the traffic, no tenant is shut out, the slots are never all taken, and all is delivered', async () => {
  const step = fc.tuple(fc.constantFrom(...TENANTS), fc.integer({ min: 1, max: 100 }), fc.nat(60));
  const property = fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 8 }), async (steps) => {
    await reset();
    let waiting = 0;
    for (const [tenant, published, delivered] of steps) {
      await publish(tenant, published);
      waiting += published - (await deliver(delivered));
      const open = await lab.db.sql(
        `select key, (select count(*)::integer from open_deliveries where endpoint_key / 100 = key) as count,
           coalesce((select counted from busy_tenants join tenant_meters using (tenant_key) where tenant_key = key), 0) as listed
         from unnest($1::integer[]) key`,
        [TENANTS],
      );
      expect(open.map(({ listed }) => listed)).toEqual(held());
      expect(open.filter(({ count, listed }) => count > 0 && listed === 0)).toEqual([]);
      expect(sum(held())).toBeLessThanOrEqual(SLOTS * 0.9 + TENANTS.length);
    }
    // No sweep: a tenant's own results keep it going.
    while (queue.length > 0) waiting -= await deliver(SLOTS);
    expect(waiting).toBe(0);
  });
  await fc.assert(property, { seed: 11, numRuns: 10 });
});
