import { describe, expect, test } from 'vitest';
import { succeed } from '../support/api-client.ts';
import {
  acceptedIds,
  afterSweep,
  deliveryOf,
  eventually,
  expectBalancedBooks,
  setGate,
  statusCounts,
} from '../support/engine.ts';
import { usePlatform } from '../support/platform.ts';

const platform = usePlatform();
const recover = ({ tenant, endpoint }, body) => succeed(tenant.post(`${endpoint.path}/recover`, body));

/** The endpoint is off and its receiver is mended. Of three events, those that were tried wait six hours. */
async function offWithRetries({ ordered }) {
  const setUp = await platform.setUp({
    answer: 500,
    retrySchedule: [21_600, 21_600],
    maxConcurrency: 1,
    ordered,
  });
  await setGate(platform, setUp.endpoint, `failures = ${ordered ? 19 : 17}`);
  const ids = await setUp.tenant.publishMany(3, () => ({ orderingKey: 'member' }));
  await eventually(setUp.endpoint.read, { isActive: false });
  setUp.receiver.answer = 200;
  return { ...setUp, ids };
}

describe.concurrent.for([{ ordered: false }, { ordered: true }])(
  'waiting retries, with ordered: $ordered',
  (options) => {
    test('keep their times when the endpoint is switched on, and go at a recovery, with their counts', async () => {
      const setUp = await offWithRetries(options);
      const { tenant, receiver, endpoint, ids } = setUp;
      const waiting = await tenant.deliveries();
      await endpoint.change({ isActive: true });
      await afterSweep(platform);
      expect(await tenant.deliveries()).toEqual(waiting);

      await recover(setUp);
      await eventually(() => statusCounts(tenant), { delivered: 3 });
      expect(acceptedIds(receiver)).toEqual(ids);
      expect(await tenant.deliveries()).toMatchObject(
        waiting.map(({ attemptCount }) => ({ attemptCount: attemptCount + 1 })),
      );
    });

    test('go when a probe succeeds', async () => {
      const { tenant, receiver, endpoint, ids } = await offWithRetries(options);
      await setGate(platform, endpoint, 'probe_at = now()');
      await eventually(() => statusCounts(tenant), { delivered: 3 });
      expect(acceptedIds(receiver)).toEqual(ids);
    });
  },
);

describe.concurrent('recover', () => {
  test('leaves the retries of events outside its range', async () => {
    const setUp = await offWithRetries({ ordered: false });
    await setUp.endpoint.change({ isActive: true });
    const waiting = await setUp.tenant.deliveries();
    expect(await recover(setUp, { until: '2020-01-01T00:00:00Z' })).toMatchObject({ recovering: false });
    expect(await setUp.tenant.deliveries()).toEqual(waiting);
  });

  test('makes more retries due than one step holds', async () => {
    const setUp = await platform.setUp({ paused: true });
    const { tenant, receiver, endpoint } = setUp;
    await tenant.publishMany(1100);
    await platform.sql(
      `with failed as (
         update deliveries set status = 'failed', attempt_count = 1, next_attempt_at = now() + interval '6 h'
         where endpoint_key = (select key from endpoints where id = $1) returning id)
       update open_deliveries set stage = 'delayed', due_at = now() + interval '6 h', job_number = nextval('work_numbers')
       where delivery_id in (select id from failed)`,
      [endpoint.id],
    );
    await endpoint.change({ paused: false });
    await recover(setUp);
    await eventually(() => receiver.requests.length, 1100);
  });

  test('restarts what was given up, unless includeGivenUp is false', async () => {
    const setUp = await platform.setUp({ answer: 500, retrySchedule: [] });
    const { tenant, receiver, endpoint } = setUp;
    const ranOut = await tenant.publish();
    await deliveryOf(tenant, ranOut.id, { status: 'abandoned' });
    await endpoint.change({ paused: true });
    const givenUp = await tenant.publish();
    await succeed(tenant.post(`${endpoint.path}/abandon`));
    await endpoint.change({ paused: false });
    receiver.answer = 200;

    await recover(setUp, { includeGivenUp: false });
    await deliveryOf(tenant, ranOut.id, { status: 'delivered' });
    await deliveryOf(tenant, givenUp.id, { status: 'abandoned' });
    await recover(setUp);
    await deliveryOf(tenant, givenUp.id, { status: 'delivered' });
    expect((await tenant.post(`${endpoint.path}/recover`, { includeGivenUp: 'no' })).body.error.field).toBe(
      'includeGivenUp',
    );
  });
});

test.concurrent('a replay sends a range again through the API, and names what is wrong with a call', async () => {
  const { tenant, receiver, endpoint } = await platform.setUp();
  const { id } = await tenant.publish();
  await deliveryOf(tenant, id, { status: 'delivered' });
  const replay = (body) => tenant.post(`${endpoint.path}/replay`, body);
  const since = '2020-01-01T00:00:00Z';
  for (const [field, body] of [
    ['since', {}],
    ['until', { since, until: '2019-01-01T00:00:00Z' }],
    ['eventType', { since, eventType: 'member.craeted' }],
  ])
    expect((await replay(body)).body.error).toMatchObject({ code: 'invalid', field });

  expect(await replay({ since, eventType: 'member.created' })).toMatchObject({
    status: 202,
    body: { replaying: false },
  });
  await eventually(receiver.eventIds, [id, id]);
});

test.concurrent('an endpoint shows what keeps it off, whether it will resume, and what waits or is owed', async () => {
  const { tenant, endpoint } = await platform.setUp({ answer: 500, retrySchedule: [], profile: 'standard' });
  await setGate(platform, endpoint, 'failures = 19');
  await tenant.publish();
  const off = await eventually(endpoint.read, {
    disabledBy: 'failures',
    exhaustedEvents: 1,
    secretOverlapUntil: null,
  });
  expect(Date.parse(off.autoResumeUntil) - Date.parse(off.disabledAt)).toBe(72 * 3_600_000);
  expect(await endpoint.change({ paused: true })).toMatchObject({ autoResumeUntil: null, nextProbeAt: null });

  await succeed(tenant.post(`${endpoint.path}/send`, { eventId: (await tenant.publish()).id }));
  await tenant.publish();
  const { disabledAt, disabledReason } = off;
  const rotation = { rotateSecret: true, overlapSeconds: 3600 };
  expect(await endpoint.change({ isActive: false, paused: false, ...rotation })).toMatchObject({
    ...{
      disabledBy: 'owner',
      disabledAt,
      disabledReason,
      autoResumeUntil: null,
      secretOverlapUntil: expect.any(String),
    },
    ...{ missedEvents: 1, exhaustedEvents: 1, waitingDeliveries: 1, cappedCounts: [] },
  });
  expect(await endpoint.change({ isActive: true, rotateSecret: true })).toMatchObject({
    disabledBy: null,
    secretOverlapUntil: null,
  });
});

test('missed events that retention removes are counted for good, and recovered or erased ones are not', async () => {
  const setUp = await platform.setUp({ isActive: false });
  const { tenant, endpoint } = setUp;
  const expire = async (ids) => {
    await platform.sql(`update events set received_at = now() - interval '31 days' where id = any($1)`, [
      ids,
    ]);
    expect((await platform.run(['cleanup'])).code).toBe(0);
  };
  await expire(await tenant.publishMany(50));
  await eventually(endpoint.read, { missedEvents: 0, expiredEvents: 50 });

  const [lost, ...others] = await tenant.publishMany(3, (index) => ({ subjects: [`m_${index}`] }));
  await succeed(tenant.post('/v1/erasures', { subject: 'm_1' }));
  await expire([lost]);
  await endpoint.change({ isActive: true });
  await recover(setUp);
  await deliveryOf(tenant, others[1], { status: 'delivered' });
  await expire(others);
  expect(await endpoint.read()).toMatchObject({ missedEvents: 0, expiredEvents: 51 });
});

test('the books balance', () => expectBalancedBooks(platform));
