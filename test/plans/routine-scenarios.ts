import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { readSituation } from '../../src/alerts/situation.ts';
import { watchCertificates } from '../../src/alerts/watch-certificates.ts';
import { SYSTEM } from '../../src/context/context.ts';
import { listEndpointsInState } from '../../src/endpoints/all-endpoints.ts';
import { readOverview } from '../../src/endpoints/overview.ts';
import { pingEndpoint } from '../../src/endpoints/send-event.ts';
import { Readmitter, wakeEndpoints } from '../../src/engine/admit/readmit-deliveries.ts';
import { claimDeliveries } from '../../src/engine/attempt/claim-deliveries.ts';
import { recordResults } from '../../src/engine/attempt/record-results.ts';
import {
  beginOutageRecovery,
  startOutageRecovery,
  startTask,
  sweep,
  tallyEndpoints,
  withdrawEvents,
} from '../../src/engine/engine.ts';
import { isStored } from '../../src/engine/publish/known-events.ts';
import { storeEvents } from '../../src/engine/publish/publish-events.ts';
import { GATES_PER_SWEEP } from '../../src/engine/shared/thresholds.ts';
import { withReleaseNames } from '../../src/installation/release.ts';
import { purge } from '../../src/retention/purge.ts';
import { ENDPOINTS, HUGE, SMALL, START } from './skewed-data.ts';

const { busy, rare, parked, ordered, troubled, small } = ENDPOINTS;
const servicesOf = (db) => ({ db, enqueue: () => {} });

/** Publishes three events, and returns the jobs of those that get a ticket. */
export async function publish(db, endpointKeys, tenant = HUGE) {
  const routed = [1, 2, 3].map(() => ({
    event: {
      ...{ tenantKey: tenant.key, sourceKey: 0, id: randomUUID(), mayRepeat: false, type: 'common' },
      ...{ occurredAt: new Date(), orderingKey: 'key', client: null, changes: null, data: '{}' },
    },
    endpointKeys,
    filteredOut: [],
  }));
  const eventIds = routed.map(({ event }) => event.id);
  const key = { tenantKey: tenant.key, digest: randomUUID(), outline: '', eventIds, eventId: eventIds[2] };
  const { jobs } = await storeEvents(db, routed, [key]);
  expect(jobs).not.toEqual([]);
  return jobs;
}

export async function claim(db, jobs) {
  const claims = await claimDeliveries(db, jobs);
  expect(claims).not.toContain(undefined);
  return claims;
}

const REQUEST = {
  template: { digest: randomUUID(), text: '{}' },
  checksum: 0,
  transformed: Buffer.from('{}'),
};

/** Returns the jobs that follow. */
export async function record(db, claims, outcome) {
  const results = claims.map(({ deliveryId, tenantKey, endpointKey, lease, epoch, holds, inOrder }) => ({
    ...{ deliveryId, tenantKey, endpointKey, lease, epoch, holds, inOrder, outcome, probe: false, number: 1 },
    ...{ startedAt: new Date(), durationMs: 5, retryInMs: outcome === 'failed' ? 60_000 : undefined },
    ...{ status: outcome === 'delivered' ? 200 : 500, failureLimit: 20, request: REQUEST },
  }));
  const { recorded, jobs } = await recordResults(db, results);
  expect(recorded.filter(({ written }) => !written)).toEqual([]);
  return jobs;
}

/** The jobs as they wait for their retries. */
export const delayedJobsOf = (db, jobs) =>
  db.value(withReleaseNames('delayed_jobs($1, $2)'), [
    jobs.map(({ deliveryId }) => deliveryId),
    jobs.map(({ jobNumber }) => jobNumber),
  ]);

const recording = (endpoint, outcome) => async (db, measure) => {
  const claims = await claim(db, await publish(db, [endpoint]));
  expect(await measure(() => record(db, claims, outcome))).not.toEqual([]);
};

/** A sweep reads no backlog, and of the idle gates only those whose turn it is. */
const A_SWEEP = 500 + 3 * GATES_PER_SWEEP;
const sweeping = (db) => sweep(servicesOf(db), randomUUID(), 100, true);

/** The endpoint has three exhausted deliveries, and is off by failures. */
const afterOutage = (step) => async (db, measure) => {
  await db.sql(`update gates set failures = 19, window_size = 3 where endpoint_key = ${rare}`);
  await record(db, await claim(db, await publish(db, [rare])), 'abandoned');
  await measure(() => step(db));
};

const task = (kind, endpoint, since) => async (db, measure) => {
  await record(db, await claim(db, await publish(db, [endpoint])), 'abandoned');
  await measure(async () => {
    await startTask(servicesOf(db), endpoint, { kind, since });
  });
};

/** Each works with or without the history, and has the most rows that it may read. */
export const ROUTINE_SCENARIOS = [
  ['publishing behind backlogs', 500, (db, measure) => measure(() => publish(db, [busy, parked, ordered]))],
  [
    'looking for a repeat',
    10,
    async (db, measure) => {
      const event = { tenantKey: HUGE.key, sourceKey: 1, id: randomUUID(), mayRepeat: true, type: 'common' };
      Object.assign(event, { occurredAt: new Date(), data: '{}' });
      await storeEvents(db, [{ event, endpointKeys: [], filteredOut: [] }]);
      expect(await measure(() => isStored(db, event))).toBe(true);
    },
  ],
  [
    'claiming',
    500,
    async (db, measure) => {
      const jobs = await publish(db, [busy, parked, ordered]);
      await measure(() => claim(db, jobs));
    },
  ],
  ['recording a success, and admitting from a backlog', 500, recording(parked, 'delivered')],
  ['recording a failure', 500, recording(troubled, 'failed')],
  ['recording an abandonment', 500, recording(troubled, 'abandoned')],
  ['recording a success that unblocks an ordering key', 500, recording(ordered, 'delivered')],
  [
    'readmitting a retry',
    500,
    async (db, measure) => {
      const jobs = await publish(db, [parked]);
      await record(db, await claim(db, jobs), 'failed');
      const promoted = await delayedJobsOf(db, jobs);
      const readmitter = new Readmitter(servicesOf(db));
      await measure(() => Promise.all(promoted.map((job) => readmitter.readmit(job))));
      expect(await delayedJobsOf(db, jobs)).toEqual([]);
    },
  ],
  [
    'recording the successes that free slots for a waiting tenant',
    500,
    async (db, measure) => {
      await db.sql('update capacity set tenant_share = 3');
      const claims = await claim(db, await publish(db, [small], SMALL));
      await publish(db, [parked]);
      await db.sql(`update gates set paused = true where endpoint_key = ${small}`);
      expect(await measure(() => record(db, claims, 'delivered'))).toMatchObject([
        { endpointId: String(parked) },
      ]);
    },
  ],
  [
    'waking a rate-limited endpoint',
    500,
    async (db, measure) => {
      await db.sql(`update gates set rate_limit = 1 where endpoint_key = ${parked}`);
      await publish(db, [parked]);
      await db.sql(`update meters set next_start_at = null where endpoint_key = ${parked}`);
      const jobs = await measure(() => wakeEndpoints(db, { endpointKeys: [parked] }));
      expect(jobs.map(({ kind }) => kind)).toEqual(['wake', 'deliver']);
    },
  ],
  [
    'pinging behind a backlog',
    500,
    async (db, measure) => {
      const jobs = [];
      const context = { db, tenant: HUGE, actor: SYSTEM, enqueue: (more) => jobs.push(...more) };
      const sent = await measure(() => pingEndpoint(context, { key: ordered, id: 'ordered', sourceKey: 0 }));
      expect(jobs.map(({ deliveryId }) => deliveryId)).toContain(sent.deliveryId);
    },
  ],
  [
    "erasing the only uses of a busy endpoint's template",
    500,
    async (db, measure) => {
      const claims = await claim(db, await publish(db, [busy]));
      await record(db, claims, 'delivered');
      const eventKeys = claims.map(({ eventKey }) => eventKey);
      await measure(() => withdrawEvents(servicesOf(db), HUGE.key, eventKeys));
      expect(await db.sql('select from request_templates')).toEqual([]);
    },
  ],
  ['sweeping', A_SWEEP, (db, measure) => measure(() => sweeping(db))],
  [
    'sweeping up expired leases, a miscounted gate and a due probe',
    A_SWEEP,
    async (db, measure) => {
      await record(db, await claim(db, await publish(db, [troubled])), 'failed');
      await claim(db, await publish(db, [parked]));
      await db.sql(`
        update open_deliveries set due_at = now() - interval '1 min', lease_until = now() - interval '1 s' where lease is not null;
        update meters set tickets = 1 where endpoint_key = ${busy};
        update gates set active = false, probe_at = now(), probe_until = 'infinity' where endpoint_key = ${troubled}`);
      await measure(() => sweeping(db));
      expect(await db.sql('select from open_deliveries where lease is not null')).toEqual([]);
    },
  ],
  // These take two steps of 500 deliveries. A scan for each step or each delivery would read far more.
  ['two steps of a recovery', 16_000, task('recover', troubled)],
  ['two steps of an abandoning', 16_000, task('abandon', parked)],
  [
    'purging the idempotency key of a huge tenant',
    500,
    async (db, measure) => {
      await record(db, await claim(db, await publish(db, [busy])), 'delivered');
      await db.sql(
        `update events set received_at = now() - interval '3 days' where key = currval('event_keys')`,
      );
      await db.sql(`delete from open_deliveries where event_key = currval('event_keys')`);
      expect(await measure(() => purge(db, 2 * 86_400_000))).toMatchObject({ events: 1 });
      expect(await db.sql('select from idempotency_keys')).toHaveLength(1);
    },
  ],
  ['two steps of a replay', 22_000, task('replay', troubled, new Date(START + 8_500_000))],
  [
    'starting a recovery from an outage, which looks at each gate',
    3 * 2100,
    afterOutage(async (db) => {
      const endpoints = await startOutageRecovery(servicesOf(db), { since: new Date(Date.now() - 60_000) });
      await beginOutageRecovery(servicesOf(db), endpoints);
      expect(endpoints).toMatchObject([{ endpointKey: rare, events: 3 }]);
    }),
  ],
  ['listing what is off', 100, afterOutage((db) => listEndpointsInState(db, { state: 'off', limit: 50 }))],
  [
    'tallying an endpoint with a long history',
    100,
    afterOutage((db) => tallyEndpoints(db, { endpointKeys: [busy, rare], allMissed: true })),
  ],
  // It counts the 20,000 that wait, and the 4,000 that are owed with a look at each one's event.
  ['the overview', 36_000, afterOutage(readOverview)],
  [
    'reading the situation for a mail',
    100,
    afterOutage(async (db) => {
      const noticeKey = await db.value(`(select key from notices where endpoint_key = ${rare})`, []);
      expect(await readSituation(db, { noticeKey, alertTypes: [], retentionMs: 1 })).toMatchObject({
        subject: { abandoned: 3 },
      });
    }),
  ],
  [
    'watching client certificates',
    100,
    async (db, measure) => {
      await db.sql(
        `update endpoints set certificate_expires_at = now() + interval '1 day' where key = ${rare}`,
      );
      await measure(() => watchCertificates(db, {}));
      expect(await db.sql(`select from notices where certified_endpoint_key = ${rare}`)).toHaveLength(1);
    },
  ],
  ['purging when nothing has expired', 200, (db, measure) => measure(() => purge(db, 2 * 86_400_000))],
  [
    'purging a deleted endpoint and a deleted tenant',
    200,
    async (db, measure) => {
      await db.sql(`
        insert into tenants (key, id, environment) values (4, 'gone', 'live');
        insert into endpoints (key, tenant_key, id, url, event_types, profile, header_names, created_at, updated_at, deleted_at)
        values (12, 4, 'gone', '', '{}', 'custas', '{}', now(), now(), now() - interval '1 hour')`);
      await measure(() => purge(db, 2 * 86_400_000));
      expect(await db.sql('select from tenants where key = 4')).toEqual([]);
    },
  ],
  [
    'purging a few expired events',
    500,
    async (db, measure) => {
      await record(db, await claim(db, await publish(db, [small], SMALL)), 'delivered');
      await db.sql(
        `update events set received_at = now() - interval '3 days' where key > currval('event_keys') - 3`,
      );
      expect(await measure(() => purge(db, 2 * 86_400_000))).toMatchObject({ events: 2, attempts: 2 });
    },
  ],
];
