import { setImmediate } from 'node:timers/promises';
import { inject, test, vi } from 'vitest';
import { Database } from '../../src/db/database.ts';
import { isOutage } from '../../src/db/database-errors.ts';
import { delayedJobOf, heldAnswer } from '../support/engine.ts';
import { holdClock, MOVABLE_CLOCK, passTime } from '../support/time/process-clocks.ts';
import { routeSocketTimeouts } from '../support/time/socket-timeouts.ts';
import { moveRetries } from '../support/time/stored-times.ts';
import {
  A_MINUTE,
  expectDeliveredBlamelessly,
  ownServers,
  restOfMinute,
  waitForDelivery,
} from './own-servers.ts';

/** How long each waits for a silent connection. */
const API_SILENCE_MS = 12_000;
const WORKER_SILENCE_MS = 22_000;

const event = (id) => ({ id, type: 'member.created', data: {} });

function expectUnavailable(expect, answer) {
  expect(answer).toMatchObject({ status: 503, body: { error: { code: 'unavailable' } } });
  expect(answer.headers.get('retry-after')).toMatch(/^\d+$/);
}

test.concurrent('while PostgreSQL is down publishing gets 503, no attempt is used up, and all resumes', {
  timeout: 120_000,
}, async ({ expect }) => {
  await using own = ownServers();
  const postgres = await own.postgres();
  const platform = await own.platform({ postgresUrl: postgres.url });
  const held = heldAnswer();
  const scene = await platform.setUp({ answer: held });
  const retried = await platform.setUp({ answer: 500, retrySchedule: [3600] });
  const { id } = await retried.tenant.publish();
  const queue = platform.queue();
  const retry = await delayedJobOf(queue, await waitForDelivery(expect, retried, id, { status: 'failed' }));
  retried.receiver.answer = 200;
  const ids = await scene.tenant.publishMany(10);
  await expect.poll(() => scene.receiver.inFlight).toBe(2);

  await moveRetries(platform, retried.endpoint, 0);
  await postgres.crash();
  held.release(200);
  expectUnavailable(expect, await scene.tenant.post('/v1/events', event('again')));
  expect((await platform.admin.get('/readyz')).status).toBe(503);
  expect((await platform.admin.get('/healthz')).status).toBe(200);
  // The retry falls due meanwhile, and its job fails for want of PostgreSQL.
  await retry.promote();
  await expect
    .poll(async () => (await queue.getJob(retry.id)).attemptsMade)
    .toBeGreaterThan(retry.attemptsMade);
  await postgres.restart();

  await expect.poll(async () => (await scene.tenant.post('/v1/events', event('again'))).status).toBe(202);
  await expectDeliveredBlamelessly(expect, scene, [...ids, 'again']);
  // The two results that had nowhere to go were kept, so nothing went out twice.
  expect(scene.receiver.requests).toHaveLength(11);
  await waitForDelivery(expect, retried, id, { status: 'delivered', attemptCount: 2 });
});

test.concurrent('all resumes after the connections to PostgreSQL are silently swallowed', {
  timeout: 120_000,
}, async ({ expect }) => {
  await using own = ownServers();
  const proxy = await own.proxy(inject('postgresUrl'));
  const platform = await own.platform({ workers: 0, env: MOVABLE_CLOCK });
  await platform.api.stop('SIGKILL');
  const DATABASE_URL = Object.assign(new URL(platform.settings.DATABASE_URL), {
    host: new URL(proxy.url).host,
  }).href;
  const [api, worker] = await Promise.all([
    platform.startApi({ DATABASE_URL }),
    platform.startWorker({ DATABASE_URL }),
  ]);
  const held = heldAnswer();
  const scene = await platform.setUp({ answer: held });
  // Fills the API's pool with connections that are idle when they are swallowed. A busy machine is slow to make them.
  const clock = await holdClock(api);
  await Promise.all(Array.from({ length: 20 }, () => scene.tenant.deliveries()));
  await clock.release();
  const ids = await scene.tenant.publishMany(10);
  await expect.poll(() => scene.receiver.inFlight).toBe(2);

  const reconnect = proxy.blackhole();
  held.release(200);
  const refused = scene.tenant.post('/v1/events', event('again'));
  await passTime([api, worker], API_SILENCE_MS);
  expectUnavailable(expect, await refused);
  reconnect();
  const skippedMs = WORKER_SILENCE_MS - API_SILENCE_MS;
  await passTime([worker], skippedMs, () => scene.receiver.requests.length > 2);

  await expect
    .poll(async () => (await scene.tenant.post('/v1/events', event('again'))).status, A_MINUTE)
    .toBe(202);
  await expectDeliveredBlamelessly(expect, scene, [...ids, 'again'], restOfMinute(skippedMs));
  expect(scene.receiver.requests.length).toBeLessThanOrEqual(11 + 2);
});

test.concurrent('a connection that ends between the statements of a transaction fails that alone', async ({
  expect,
}) => {
  const db = new Database(inject('postgresUrl'));
  const interrupted = db.transaction(async (tx) => {
    const [{ pid }] = await tx.sql('select pg_backend_pid() as pid');
    await db.sql('select pg_terminate_backend($1, 10000)', [pid]);
    await db.sql('select pg_sleep(0.1)');
    await tx.sql('select');
  });
  await expect(interrupted).rejects.toSatisfy(isOutage);
  expect(await db.sql('select 1 as one')).toEqual([{ one: 1 }]);
  await db.close();
});

// Not concurrent, because it takes over this process's timers.
test('one silent connection takes the other swallowed ones with it, idle or busy', async ({
  expect,
  onTestFinished,
}) => {
  await using own = ownServers();
  const proxy = await own.proxy(inject('postgresUrl'));
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  onTestFinished(routeSocketTimeouts());
  const db = new Database(proxy.url);
  // Each takes a connection of its own, since none is open yet.
  await Promise.all(Array.from({ length: 8 }, () => db.sql('select')));
  proxy.blackhole()();

  const outcomes = [];
  for (let half = 0; half < 2; half++) {
    outcomes.push(db.sql('select').catch((error) => error.message));
    await setImmediate();
    vi.advanceTimersByTime(WORKER_SILENCE_MS / 2);
  }
  // The clock stands still, so no other connection's own limit can pass.
  for (const outcome of outcomes) expect(await outcome).toMatch(/did not answer/);
  expect(await db.sql('select 1 as one')).toEqual([{ one: 1 }]);
  await db.close();
});
