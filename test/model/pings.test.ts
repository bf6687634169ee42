import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { deleteEndpoint } from '../../src/endpoints/delete-endpoint.ts';
import { pingEndpoint, sendEvent } from '../../src/endpoints/send-event.ts';
import { updateEndpoint } from '../../src/endpoints/update-endpoint.ts';
import { recordResults } from '../../src/engine/attempt/record-results.ts';
import { startProbes } from '../../src/engine/sweep/sweep.ts';
import { planPage } from '../../src/feed/plan-page.ts';
import { openDatabase } from '../../src/installation/open-database.ts';
import { findDelivery } from '../../src/log/find-deliveries.ts';
import { resendDelivery } from '../../src/log/resend-delivery.ts';
import { updateOrganization } from '../../src/organizations/change-organizations.ts';
import { purge } from '../../src/retention/purge.ts';
import { cloneDatabase } from '../support/databases.ts';
import { expectBalancedBooks } from '../support/engine.ts';
import { startEngine } from './real-engine.ts';
import { FAILURE_LIMIT } from './reference-model.ts';
import { workerSteps } from './worker-steps.ts';

let database;
let db;
beforeAll(async () => {
  database = await cloneDatabase();
  db = await openDatabase(database.url);
});
afterEach(() => expectBalancedBooks(db));
afterAll(() => db.close().then(database.drop));

/** An engine with the endpoint `a`, and any others. */
async function setUp(options = {}, { others = [], tenantShare = 100 } = {}) {
  const endpoints = [{ id: 'a', profile: 'standard', autoResume: true, ...options }, ...others];
  const engine = await startEngine(db, { endpoints, tenantShare });
  const { context } = engine;
  const endpoint = engine.endpoints.get('a');
  return Object.assign(engine, {
    endpoint,
    ping: (id = 'a') => pingEndpoint(context, engine.endpoints.get(id)),
    change: (change) => updateEndpoint(context, 'a', change),
    suspend: (suspended) => updateOrganization(context, engine.tenant.organizationId, { suspended }),
    publish: (count) =>
      engine.publisher.publishAll(
        Array.from({ length: count }, (_, n) => ({
          ...{ tenantKey: engine.tenant.key, sourceKey: 0, id: `event-${n}`, type: 'member.created' },
          ...{ occurredAt: new Date(), orderingKey: 'key', data: '{}', client: null, changes: null },
        })),
        (refusal) => refusal,
      ),
    setGate: (assignments) => db.sql(`update gates set ${assignments} where endpoint_key = ${endpoint.key}`),
    /** Runs the jobs that are ready as far as their claims. */
    start: () => engine.claim(engine.ready.splice(0)),
    async finish(claims, status) {
      const results = await Promise.all(claims.map((claim) => engine.attempt(claim, status)));
      engine.services.enqueue((await recordResults(db, results)).jobs);
    },
  });
}

const causesOf = (claims) => claims.map(({ cause }) => cause);

const STATES = {
  on: 'failures = 1, window_size = 8',
  'one failure from off': `failures = ${FAILURE_LIMIT - 1}`,
  off: `active = false, disabled_at = now(), probe_at = now() + '1 h', probe_until = 'infinity'`,
  paused: 'paused = true',
  held: `held_until = now() + '1 h'`,
  'at its rate limit': 'rate_limit = 0.01',
};

test.for(Object.entries(STATES))(
  'to an endpoint that is %s, a ping goes once and changes nothing',
  async ([, state]) => {
    const engine = await setUp();
    await engine.setGate(`last_error = 'earlier', ${state}`);
    await db.sql(`update meters set next_start_at = now() + '1 h'`);
    const books = () =>
      db.sql(`select to_jsonb(g) as gate, (select to_jsonb(m) - '{writes,era}'::text[] from meters m) as meter,
      (select count(*) from incidents) as incidents, (select count(*) from notices) as notices,
      (select count(*) from pending_alerts) as alerts, (select count(*) from endpoint_tasks) as tasks from gates g`);
    const before = await books();
    for (const status of [500, 429, 410, 200]) {
      const { deliveryId } = await engine.ping();
      await engine.finish(await engine.start(), status);
      expect(await findDelivery(db, engine.tenant, deliveryId)).toMatchObject({
        status: status === 200 ? 'delivered' : 'abandoned',
        attemptCount: 1,
        responseStatus: status,
      });
      expect([engine.ready, engine.delayed, await books()]).toEqual([[], [], before]);
    }
  },
);

test('a ping passes a backlog and its order, and waits only for maxConcurrency', async () => {
  const engine = await setUp({ ordered: true, maxConcurrency: 2 });
  await engine.publish(5);
  await engine.ping();
  const [real, ping] = await engine.start();
  expect(causesOf([real, ping])).toEqual(['publish', 'ping']);
  await engine.finish([ping], 200);

  await engine.change({ maxConcurrency: 1 });
  await engine.ping();
  expect(engine.ready).toEqual([]);
  await engine.finish([real], 200);
  expect(causesOf(await engine.start())).toEqual(['ping']);
});

test("pings go one at a time to an endpoint, and within their tenant's share", async () => {
  const others = ['b', 'c'].map((id) => ({ id, isActive: false, autoResume: false }));
  const engine = await setUp({ paused: true }, { others, tenantShare: 2 });
  for (const id of 'aaabbbccc') await engine.ping(id);
  const sent = [];
  for (let claims = await engine.start(); claims.length > 0; claims = await engine.start()) {
    const ids = claims.map(({ endpoint }) => endpoint.id);
    expect(new Set(ids).size).toBe(ids.length);
    expect(ids.length).toBeLessThanOrEqual(2);
    sent.push(...ids);
    await engine.finish(claims, 500);
  }
  expect(sent.toSorted().join('')).toBe('aaabbbccc');
});

test('a ping outlasts the loss of Redis, our own trouble, a suspension and becoming ordered', async () => {
  const engine = await setUp({ paused: true });
  const { deliveryId } = await engine.ping();
  await workerSteps.loseRedis(undefined, engine);
  const claims = await engine.start();
  await engine.change({ ordered: true });
  await engine.finish(claims, 'released');
  await workerSteps.loseRedis(undefined, engine);

  await engine.suspend(true);
  await expect(engine.ping()).rejects.toMatchObject({ kind: 'conflict', code: 'organization_suspended' });
  expect(await db.sql('select from events')).toHaveLength(1);
  expect(await engine.claim(engine.delayed.splice(0))).toEqual([]);
  await engine.suspend(false);
  await engine.finish(await engine.start(), 200);
  expect(await findDelivery(db, engine.tenant, deliveryId)).toMatchObject({
    status: 'delivered',
    attemptCount: 1,
  });
});

test('a ping is not probed with, replayed, retried or sent again, and ends with its endpoint', async () => {
  const engine = await setUp();
  const { context, endpoint } = engine;
  const failed = await engine.ping();
  await engine.finish(await engine.start(), 500);
  const waiting = await engine.ping();
  await engine.finish(await engine.start(), 'released');
  await engine.setGate(`active = false, probe_at = now(), probe_until = 'infinity'`);
  expect(await startProbes(db, {})).toEqual([]);

  for (const again of [
    () => resendDelivery(context, failed.deliveryId, 'replay'),
    () => resendDelivery(context, failed.deliveryId, 'retry'),
    () => sendEvent(context, endpoint, failed.eventId),
  ]) {
    await expect(again()).rejects.toMatchObject({ kind: 'conflict', code: 'is_ping' });
  }
  await deleteEndpoint(context, endpoint);
  expect(await findDelivery(db, engine.tenant, waiting.deliveryId)).toMatchObject({ status: 'abandoned' });
  await expect(engine.ping()).rejects.toMatchObject({ kind: 'not_found' });
});

test("the feed passes over pings, and their purge doesn't overtake a reader", async () => {
  const engine = await setUp({ isActive: false });
  const ping = async () => {
    await engine.ping();
    await engine.finish(await engine.start(), 200);
  };
  await ping();
  await engine.publish(1);
  await ping();
  const [real, last] = await db.sql('select key::float8 from events order by key offset 1');

  const full = await planPage(db, engine.tenant, undefined, 1);
  expect(full.keys).toEqual([real.key]);
  const rest = await planPage(db, engine.tenant, full.next, 1);
  expect([rest.keys, rest.next.place[1]]).toEqual([[], last.key]);
  await db.sql('select pg_sleep(0.002)');
  expect(await purge(db, 0)).toMatchObject({ events: 3 });
  expect((await planPage(db, engine.tenant, full.next, 1)).keys).toEqual([]);
});
