import { once } from 'node:events';
import { createServer } from 'node:http';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { TASK_STEP_SIZE } from '../../src/engine/shared/thresholds.ts';
import { succeed } from '../support/api-client.ts';
import { eventually, expectBalancedBooks } from '../support/engine.ts';
import { usePlatform } from '../support/platform.ts';

/** Ten steps of a task. The benchmark recovers 100,000, and watches the memory. */
const MISSED = 10 * TASK_STEP_SIZE;
const platform = usePlatform({ workers: 0 });

/** The one that runs. Each test kills it, and leaves another. */
let worker = null;
const startWorker = () => platform.startWorker({ PGAPPNAME: 'doomed' });

/** Ends the leases and job locks of a dead worker, which would run out in half a minute. Returns how many leases. */
async function skipDeadWorkersTime() {
  const { length } = await platform.sql(
    'update open_deliveries set lease_until = now() where lease is not null returning 1',
  );
  await platform.redis.del(await platform.redis.keys(`${platform.queue().opts.prefix}:*:lock`));
  return length;
}

const doomedSessions = () =>
  platform.sql(
    "select from pg_stat_activity where datname = current_database() and application_name = 'doomed'",
  );

/** Keeps only how often each event came. An event's id is its number. */
async function startCounter(size) {
  const counter = { times: new Uint8Array(size), distinct: 0, total: 0 };
  const server = createServer((request, response) => {
    counter.total += 1;
    if (counter.times[request.headers['custas-event-id']]++ === 0) counter.distinct += 1;
    response.writeHead(204).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(counter, { url: `http://127.0.0.1:${server.address().port}/` });
}

test('recover delivers just the missed events, past a worker that is killed half way', async () => {
  worker ??= await startWorker();
  expect(await doomedSessions()).not.toEqual([]);
  const counter = await startCounter(MISSED + 2);
  const tenant = await platform.createTenant();
  const endpoint = await tenant.addEndpoint(counter, { maxConcurrency: 1000 });
  const publishAndDeliver = async (id) =>
    tenant.delivery((await tenant.publish({ id: `${id}` })).id, { status: 'delivered' });

  await publishAndDeliver(MISSED);
  await endpoint.change({ isActive: false });
  await tenant.publishMany(MISSED, (index) => ({ id: `${index}` }));
  expect(await endpoint.change({ isActive: true })).toMatchObject({ missedEvents: MISSED });
  await publishAndDeliver(MISSED + 1);
  expect(counter.total).toBe(2);

  const obstacle = new pg.Client(platform.settings.DATABASE_URL);
  await obstacle.connect();
  await obstacle.query(`begin; select from missed_events
    where event_key = (select key from events where id = '${MISSED / 2}') for update`);
  expect(await succeed(tenant.post(`${endpoint.path}/recover`, {}))).toMatchObject({ recovering: true });
  const halfWay = async () =>
    (await endpoint.read()).missedEvents <= MISSED / 2 + TASK_STEP_SIZE && counter.total > 2;
  await eventually(halfWay, true);
  await worker.stop('SIGKILL');
  await obstacle.end();
  // PostgreSQL finishes the statements that it has, and a claim among them would take a whole new lease.
  await eventually(doomedSessions, []);
  expect(await endpoint.read()).toMatchObject({ recovering: true });

  const inFlight = await skipDeadWorkersTime();
  worker = await startWorker();

  await eventually(() => counter.distinct, MISSED + 2, 90_000);
  await eventually(() => platform.sql('select 1 from open_deliveries limit 1'), []);
  expect(counter.total - counter.distinct).toBeLessThanOrEqual(inFlight);
  expect([...counter.times.slice(MISSED)]).toEqual([1, 1]);
  expect(await endpoint.read()).toMatchObject({ recovering: false, missedEvents: 0, isActive: true });
  expect(
    await platform.sql('select status, attempt_count, count(*)::int from deliveries group by 1, 2'),
  ).toEqual([{ status: 'delivered', attempt_count: 1, count: MISSED + 2 }]);
  await expectBalancedBooks(platform);
}, 180_000);

/**
 * 500 copies of an endpoint over 200 new organizations, switched off by failures in ten minutes an hour ago.
 * Endpoint `n` has run out of attempts at event `2n`, and has missed event `2n + 1`.
 */
const addOutage = (endpoint) =>
  platform.sql(`
    insert into organizations (id, name, plan, suspended, alert_emails, allow_private_targets, created_at, updated_at)
    select md5(n::text)::uuid, 'Org ' || n, 'growth', false, '{}', '{}', now(), now() from generate_series(1000, 1199) n;
    insert into tenants (key, id, organization_id, environment) select n, n, md5(n::text)::uuid, 'live' from generate_series(1000, 1199) n;
    insert into endpoints (key, tenant_key, id, url, event_types, profile, sealed_secret, header_names, created_at, updated_at)
    select 1000 + n, 1000 + n % 200, n, url, event_types, profile, sealed_secret, '{}', now(), now()
    from endpoints, generate_series(0, 499) n where id = '${endpoint.id}';
    insert into gates (endpoint_key, tenant_key, active, paused, suspended, auto_resume, ordered, max_concurrency, failures,
      disabled_by, disabled_at)
    select key, tenant_key, false, false, false, false, false, 32, 20, 'failures', now() - interval '1 h' + id::integer * interval '1.2 s'
    from endpoints where key >= 1000;
    insert into meters (endpoint_key) select key from endpoints where key >= 1000;
    insert into events (key, tenant_key, received_at, occurred_at, id, type, source_key, data)
    select 1e6 + n, tenant_key, disabled_at, disabled_at, n, 'member.created', 0, '{}'
    from generate_series(0, 999) n join gates on endpoint_key = 1000 + n / 2;
    insert into deliveries (id, event_key, received_at, created_at, tenant_key, endpoint_key, event_type, status, abandoned_at)
    select gen_random_uuid(), key, received_at, received_at, tenant_key, 1000 + id::integer / 2, type, 'abandoned', received_at
    from events where key >= 1e6 and key % 2 = 0;
    insert into missed_events select 1000 + id::integer / 2, key, received_at, received_at from events where key >= 1e6 and key % 2 = 1`);

test('one call recovers 500 endpoints of 200 organizations, past a worker that is killed midway', async () => {
  worker ??= await startWorker();
  const { admin } = platform;
  const counter = await startCounter(1000);
  await addOutage(await (await platform.createTenant()).addEndpoint(counter));
  const overview = () => succeed(admin.get('/v1/admin/overview'));
  const { switchOffs, ...totals } = await overview();
  expect(totals).toMatchObject({ endpoints: { off: 500, owed: 500 }, organizations: 200, owedEvents: 1000 });
  expect(switchOffs).toMatchObject([{ endpoints: 500, organizations: 200 }]);
  expect(new Set((await admin.all('/v1/admin/endpoints?state=off')).map(({ id }) => id)).size).toBe(500);

  const outage = { since: switchOffs[0].troubleSince };
  const recover = (body) => succeed(admin.post('/v1/admin/recover', body));
  expect(await recover({ ...outage, dryRun: true })).toEqual({ endpoints: 500, events: 1000 });
  const obstacle = new pg.Client(platform.settings.DATABASE_URL);
  await obstacle.connect();
  await obstacle.query('begin; select from missed_events where endpoint_key % 200 >= 100 for update');
  expect(await recover(outage)).toEqual({ endpoints: 500, events: 1000 });
  await eventually(() => counter.total > 0, true);
  await worker.stop('SIGKILL');
  await obstacle.end();
  await eventually(doomedSessions, []);
  expect((await overview()).owedEvents).toBeGreaterThan(300);
  expect(await recover(outage)).toEqual({ endpoints: 0, events: 0 });

  const inFlight = await skipDeadWorkersTime();
  worker = await startWorker();
  await eventually(() => counter.distinct, 1000, 90_000);
  await eventually(
    () => platform.sql('select 1 from open_deliveries union all select 1 from endpoint_tasks limit 1'),
    [],
  );
  expect(counter.total - counter.distinct).toBeLessThanOrEqual(inFlight);
  expect(await overview()).toMatchObject({ endpoints: { off: 0, owed: 0 }, owedEvents: 0, switchOffs: [] });
  await expectBalancedBooks(platform);
}, 180_000);
