import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { EagerWorker } from '../../queues/eager-worker.ts';
import { Queues } from '../../queues/queues.ts';
import { createLogger } from '../../src/logging/logger.ts';
import { succeed } from '../support/api-client.ts';
import { dumpRedis } from '../support/dump-redis.ts';
import { act, delayedJobOf, deliveryOf, eventually, expectBalancedBooks, jobsOf } from '../support/engine.ts';
import { usePlatform } from '../support/platform.ts';

const platform = usePlatform();

async function failing(options) {
  const setUp = await platform.setUp({ answer: 500, retrySchedule: [3600, 3600, 3600], ...options });
  const { id } = await setUp.tenant.publish({ subjects: ['m_1'], data: { note: 'a-private-note' } });
  const delivery = await deliveryOf(setUp.tenant, id, { status: 'failed' });
  return { ...setUp, delivery, job: await delayedJobOf(platform.queue(), delivery) };
}

test('draining 5,000 parked deliveries runs 5,000 jobs, each for one delivery', async () => {
  const queue = platform.queue();
  const { tenant, receiver, endpoint } = await platform.setUp({ paused: true });
  await tenant.publishMany(5000);
  expect(await queue.count()).toBe(0);
  // BullMQ's own account of what it ran, which is usually kept short.
  await platform.redis.hset(queue.keys.meta, 'opts.maxLenEvents', 100_000);

  await endpoint.change({ paused: false });
  await eventually(() => receiver.requests.length, 5000, 130_000);
  const ran = async () => {
    const entries = await platform.redis.xrange(queue.keys.events, '-', '+');
    return [...new Set(entries.flatMap(([, [, event, , jobId]]) => (event === 'completed' ? jobId : [])))];
  };
  const jobIds = await eventually(ran, { length: 5000 });
  const sent = receiver.requests.map(({ headers }) => headers['custas-delivery-id'].split(':')[0]);
  expect(new Set(sent).size).toBe(5000);
  expect(jobIds.map((id) => /^deliver-(.*)-\d+$/.exec(id)[1]).sort()).toEqual(sent.sort());
});

test('a job names its tenant, endpoint and event, and holds no payload or secret', async () => {
  const { tenant, endpoint, delivery, job } = await failing();
  expect(job.data).toEqual({
    kind: 'deliver',
    tenantId: tenant.id,
    endpointId: endpoint.id,
    eventId: delivery.eventId,
    deliveryId: delivery.id,
    jobNumber: expect.any(Number),
    dueAt: expect.any(String),
  });
  const dump = await dumpRedis(platform);
  expect(dump).toContain(delivery.eventId);
  for (const secret of ['a-private-note', endpoint.secret, endpoint.url]) expect(dump).not.toContain(secret);
});

test.for([
  ['retry', ({ tenant, delivery }) => act(tenant, delivery, 'retry'), 2],
  ['replay', ({ tenant, delivery }) => act(tenant, delivery, 'replay'), 1],
  ['recover', ({ tenant, endpoint }) => tenant.post(`${endpoint.path}/recover`), 2],
])(
  'after a %s that fails again there is one delayed job, and promoting it sends',
  async ([, press, attemptCount]) => {
    const setUp = await failing();
    const { tenant, receiver, delivery } = setUp;
    await succeed(press(setUp));
    await eventually(() => receiver.requests.length, 2);
    await deliveryOf(tenant, delivery.eventId, { status: 'failed', attemptCount });
    await eventually(() => setUp.job.getState(), 'unknown');

    const job = await delayedJobOf(platform.queue(), delivery);
    receiver.answer = 200;
    await job.promote();
    await deliveryOf(tenant, delivery.eventId, { status: 'delivered', attemptCount: attemptCount + 1 });
  },
);

test.for([
  ['abandoning', ({ tenant, endpoint }) => tenant.post(`${endpoint.path}/abandon`)],
  ['deleting the endpoint', ({ tenant, endpoint }) => tenant.delete(endpoint.path)],
  ['an erasure', ({ tenant }) => tenant.post('/v1/erasures', { subject: 'm_1' })],
])('%s leaves no delayed job behind', async ([, press]) => {
  const setUp = await failing();
  await succeed(press(setUp));
  await eventually(() => jobsOf(platform.queue(), [setUp.delivery]), []);
});

test('trouble of our own is tried at growing gaps, blames nobody, and tells its cause to the operator alone', async () => {
  const { tenant, receiver, endpoint } = await platform.setUp();
  const setSecret = (sql) =>
    platform.sql(`update endpoints set sealed_secret = ${sql} where id = $1`, [endpoint.id]);
  await setSecret(`'damaged' || sealed_secret`);
  const { id } = await tenant.publish();
  const delivery = await deliveryOf(tenant, id, { lastError: expect.stringContaining('on our side') });
  expect(delivery).toMatchObject({ attemptCount: 0, responseStatus: null });

  // Each wait is skipped by promoting its job, once that says how long it is.
  const queue = platform.queue();
  const delayedJob = async () =>
    (await queue.getDelayed()).find(({ data }) => data.deliveryId === delivery.id);
  const gaps = new Map();
  await expect
    .poll(async () => {
      const job = await delayedJob();
      if (job) gaps.set(job.attemptsMade, Math.ceil(job.delay / 1000));
      if (job?.attemptsMade < 7) await job.promote().catch(() => {});
      return job?.attemptsMade;
    })
    .toBe(7);
  for (const [run, gap] of gaps) expect(gap, `run ${run}`).toBe([2, 4, 8, 16, 32, 45, 45][run - 1]);

  const entry = (await platform.admin.all('/v1/admin/backlog')).find(
    ({ endpointId }) => endpointId === endpoint.id,
  );
  expect(entry).toMatchObject({ reason: 'own_trouble', cause: expect.stringMatching(/key|decrypt/i) });
  expect(platform.workers[0].logs()).toContainEqual(
    expect.objectContaining({ deliveryId: delivery.id, outcome: 'released', error: entry.cause }),
  );
  expect(await tenant.deliveries()).toMatchObject([{ status: 'pending', lastError: delivery.lastError }]);
  expect(delivery.lastError).not.toContain(entry.cause);
  expect(await endpoint.read()).toMatchObject({ consecutiveFailures: 0, lastError: null });

  await setSecret('substr(sealed_secret, 8)');
  receiver.answer = 500;
  await (await delayedJob()).promote();
  await deliveryOf(tenant, id, {
    status: 'failed',
    attemptCount: 1,
    lastError: expect.stringContaining('500'),
  });
});

test('the books balance', () => expectBalancedBooks(platform));

test("a lone event's jobs are fetched before a backlog's, and each starts as it is fetched", async () => {
  const queues = new Queues(platform.settings.REDIS_URL, randomUUID(), createLogger('silent'));
  const { prefix, deliveries } = await queues.opened;
  onTestFinished(() => deliveries.obliterate({ force: true }).then(() => queues.close()));
  await eventually(() => queues.ifConnected !== undefined, true);
  const jobs = (...numbers) =>
    numbers.map((jobNumber) => ({ kind: 'deliver', deliveryId: 'a', jobNumber, delayMs: 0 }));
  await queues.add(jobs(3, 4, 5));
  await queues.add(jobs(1, 2), 'first');

  const steps = [];
  const connection = { url: platform.settings.REDIS_URL };
  const start = async ({ data }) => void steps.push(`start ${data.jobNumber}`);
  const worker = new EagerWorker('deliveries', start, { connection, prefix, concurrency: 10 });
  worker.prependListener('active', ({ data }) => steps.push(`fetch ${data.jobNumber}`));
  await eventually(() => deliveries.getCompletedCount(), 5).finally(() => worker.close());
  expect(steps).toEqual([1, 2, 3, 4, 5].flatMap((number) => [`fetch ${number}`, `start ${number}`]));
});
