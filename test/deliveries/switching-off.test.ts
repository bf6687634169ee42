import { describe, expect, test } from 'vitest';
import { succeed } from '../support/api-client.ts';
import {
  acceptedIds,
  afterSweep,
  delayedJobOf,
  deliveryOf,
  eventually,
  expectBalancedBooks,
  heldAnswer,
  setGate,
  statusCounts,
  suspend,
} from '../support/engine.ts';
import { usePlatform } from '../support/platform.ts';

const platform = usePlatform({ workers: 2, env: { AUTO_RESUME: 'false', WORKER_CONCURRENCY: '100' } });
const ON = { isActive: true, consecutiveFailures: 0, disabledAt: null, disabledReason: null };

async function recover({ tenant, endpoint }, range = {}) {
  expect((await tenant.post(`${endpoint.path}/recover`, range)).status).toBe(202);
  return eventually(endpoint.read, { recovering: false });
}

describe.concurrent('switching off', () => {
  test('happens at the twentieth failure, not the nineteenth', async () => {
    const { tenant, receiver, endpoint } = await platform.setUp({ answer: 500, retrySchedule: [] });
    await tenant.publishMany(19);
    await eventually(() => statusCounts(tenant), { abandoned: 19 });
    expect(await endpoint.read()).toMatchObject({ ...ON, consecutiveFailures: 19 });
    await deliveryOf(tenant, (await tenant.publish()).id, { status: 'abandoned' });
    expect(await endpoint.read()).toMatchObject({
      isActive: false,
      consecutiveFailures: 20,
      disabledAt: expect.any(String),
      disabledReason: expect.stringContaining('20'),
      lastError: expect.stringContaining('500'),
      nextProbeAt: null,
    });

    expect(await tenant.publish()).toMatchObject({ deliveries: 0 });
    expect(await endpoint.change({ isActive: true })).toMatchObject({ ...ON, missedEvents: 1 });
    await deliveryOf(tenant, (await tenant.publish()).id, { status: 'abandoned' });
    expect(await endpoint.read()).toMatchObject({ ...ON, consecutiveFailures: 1, missedEvents: 1 });
    expect(receiver.requests).toHaveLength(21);
  });

  test('the count stops at twenty while two workers race, and the waiting resume afterwards', async () => {
    const answer = heldAnswer();
    const { tenant, receiver, endpoint } = await platform.setUp({ answer, retrySchedule: [3600] });
    await setGate(platform, endpoint, 'window_size = 32');
    await tenant.publishMany(200);
    await eventually(() => receiver.inFlight >= 20, true);
    answer.release(500);
    await eventually(endpoint.read, { isActive: false });
    await eventually(() => tenant.deliveries({ status: 'delivering' }), []);
    await afterSweep(platform);
    const failed = receiver.requests.length;
    // The 32 in flight, and one more for each of the 19 results before the twentieth.
    expect(failed).toBeLessThanOrEqual(32 + 19);
    expect(await endpoint.read()).toMatchObject({ consecutiveFailures: 20, missedEvents: 0 });
    expect(await statusCounts(tenant)).toEqual({ failed, pending: 200 - failed });
    await expectBalancedBooks(platform);

    receiver.answer = 200;
    await endpoint.change({ isActive: true });
    await eventually(() => statusCounts(tenant), { failed, delivered: 200 - failed });
  });

  test('any success resets the count', async () => {
    const { tenant, endpoint } = await platform.setUp({
      answer: ({ json }) => json.data.status,
      retrySchedule: [],
      maxConcurrency: 1,
    });
    await tenant.publishMany(39, (index) => ({ data: { status: index === 19 ? 200 : 500 } }));
    await eventually(() => statusCounts(tenant), { abandoned: 38, delivered: 1 });
    expect(await endpoint.read()).toMatchObject({ isActive: true, consecutiveFailures: 19 });
  });

  test.for([
    { status: 500, onAgain: true, becomes: 'abandoned' },
    { status: 200, onAgain: true, becomes: 'delivered' },
    { status: 200, onAgain: false, becomes: 'delivered' },
  ])('a $status that was in flight changes only its delivery (on again: $onAgain)', async (row) => {
    const answer = heldAnswer();
    const { tenant, receiver, endpoint } = await platform.setUp({ answer, retrySchedule: [] });
    const slow = await tenant.publish();
    await eventually(() => receiver.inFlight, 1);
    receiver.answer = 500;
    await tenant.publishMany(20);
    await eventually(endpoint.read, { isActive: false });
    if (row.onAgain) {
      await endpoint.change({ isActive: true });
      await deliveryOf(tenant, (await tenant.publish()).id, { status: 'abandoned' });
    }
    const before = await endpoint.read();
    answer.release(row.status);
    await deliveryOf(tenant, slow.id, { status: row.becomes, responseStatus: row.status });
    const exhaustedEvents = before.exhaustedEvents + Number(row.becomes === 'abandoned');
    expect(await endpoint.read()).toEqual({ ...before, exhaustedEvents });
    expect(before.consecutiveFailures).toBe(row.onAgain ? 1 : 20);
  });

  test.for([
    ['off', ({ endpoint }, held) => endpoint.change({ isActive: !held })],
    ['paused', ({ endpoint }, held) => endpoint.change({ paused: held })],
    ['suspended', ({ tenant }, held) => suspend(platform, tenant, held)],
  ])('while %s, deliveries wait and use up no attempts', async ([reason, hold]) => {
    const setUp = await platform.setUp({ answer: 500, retrySchedule: [3600] });
    const { tenant, receiver, endpoint } = setUp;
    const { id } = await tenant.publish();
    const job = await delayedJobOf(platform.queue(), await deliveryOf(tenant, id, { status: 'failed' }));
    await hold(setUp, true);
    const queued = reason === 'off' ? 0 : 1;
    expect(await tenant.publish()).toMatchObject({ deliveries: queued });
    await job.promote();
    await eventually(() => job.getState(), 'unknown');
    await afterSweep(platform);
    expect(receiver.requests).toHaveLength(1);
    expect(await platform.admin.all('/v1/admin/backlog')).toContainEqual(
      expect.objectContaining({ endpointId: endpoint.id, waiting: 1 + queued, reason }),
    );

    receiver.answer = 200;
    await hold(setUp, false);
    await deliveryOf(tenant, id, { status: 'delivered', attemptCount: 2 });
    await eventually(() => statusCounts(tenant), { delivered: 1 + queued });
    expect(await endpoint.read()).toMatchObject({ missedEvents: 1 - queued });
  });

  test('an endpoint made during a suspension waits too', async () => {
    const [tenant, receiver] = await Promise.all([platform.createTenant(), platform.startReceiver()]);
    await suspend(platform, tenant, true);
    await tenant.addEndpoint(receiver);
    const { id } = await tenant.publish();
    await afterSweep(platform);
    expect(receiver.requests).toEqual([]);
    await suspend(platform, tenant, false);
    await deliveryOf(tenant, id, { status: 'delivered', attemptCount: 1 });
  });
});

describe.concurrent('recover', () => {
  test('sends the missed, the abandoned and the waiting, never the delivered, and twice is harmless', async () => {
    const setUp = await platform.setUp({ retrySchedule: [] });
    const { tenant, receiver, endpoint } = setUp;
    const publishUntil = async (id, status) =>
      deliveryOf(tenant, (await tenant.publish({ id })).id, { status });
    await publishUntil('delivered', 'delivered');
    receiver.answer = 500;
    await publishUntil('abandoned', 'abandoned');
    await publishUntil('sent-later', 'abandoned');
    await endpoint.change({ retrySchedule: [3600] });
    await publishUntil('waiting', 'failed');
    receiver.answer = 200;
    await endpoint.change({ isActive: false });
    for (const id of ['missed', 'missed-and-sent']) await tenant.publish({ id });
    await tenant.publish({ type: 'member.updated' });
    expect(await tenant.post(`${endpoint.path}/recover`, {})).toMatchObject({
      status: 409,
      body: { error: { code: 'endpoint_off' } },
    });

    await endpoint.change({ isActive: true });
    for (const eventId of ['sent-later', 'missed-and-sent']) {
      await succeed(tenant.post(`${endpoint.path}/send`, { eventId }));
    }
    await Promise.all([recover(setUp), recover(setUp)]);
    await eventually(() => statusCounts(tenant), { delivered: 6 });
    expect(await recover(setUp)).toMatchObject({ missedEvents: 0 });
    expect(await statusCounts(tenant)).toEqual({ delivered: 6, abandoned: 1 });
    expect(acceptedIds(receiver).sort()).toEqual([
      'abandoned',
      'delivered',
      'missed',
      'missed-and-sent',
      'sent-later',
      'waiting',
    ]);
  });

  test('keeps to a range of the times that events were received', async () => {
    const setUp = await platform.setUp({ paused: true });
    const { tenant, receiver, endpoint } = setUp;
    const marks = [];
    for (const part of [0, 1, 2]) {
      await endpoint.change({ isActive: true });
      await tenant.publish({ id: `abandoned-${part}`, occurredAt: '2020-01-01T00:00:00Z' });
      await endpoint.change({ isActive: false });
      await tenant.publish({ id: `missed-${part}` });
      marks.push(new Date(Date.now() + 1));
      await eventually(() => Date.now() > marks.at(-1), true);
    }
    await succeed(tenant.post(`${endpoint.path}/abandon`, {}));
    await endpoint.change({ isActive: true, paused: false });
    expect(await recover(setUp, { since: marks[0], until: marks[1] })).toMatchObject({ missedEvents: 2 });
    await eventually(() => statusCounts(tenant), { delivered: 2, abandoned: 2 });
    expect(receiver.eventIds().sort()).toEqual(['abandoned-1', 'missed-1']);
    expect(await recover(setUp, { since: marks[1] })).toMatchObject({ missedEvents: 1 });
    await eventually(() => statusCounts(tenant), { delivered: 4, abandoned: 1 });
  });

  test('takes more abandoned and missed than one step holds', async () => {
    const setUp = await platform.setUp({ paused: true });
    const { tenant, endpoint } = setUp;
    await tenant.publishMany(1100);
    await succeed(tenant.post(`${endpoint.path}/abandon`, {}));
    await endpoint.change({ isActive: false });
    await tenant.publishMany(600);
    await endpoint.change({ isActive: true });
    expect(await recover(setUp)).toMatchObject({ missedEvents: 0 });
    expect(await statusCounts(tenant)).toEqual({ pending: 1700 });
  });

  test('leaves no event behind that is published just as the endpoint is switched on', async () => {
    const setUp = await platform.setUp();
    const { tenant, receiver, endpoint } = setUp;
    const ids = [];
    let publishing = true;
    const publishers = [1, 2, 3].map(async () => {
      while (publishing) ids.push((await tenant.publish()).id);
    });
    for (let round = 0; round < 6; round++) {
      await endpoint.change({ isActive: false });
      await tenant.publish().then(({ id }) => ids.push(id));
      await endpoint.change({ isActive: true });
      await recover(setUp);
    }
    publishing = false;
    await Promise.all(publishers);
    await eventually(() => statusCounts(tenant), { delivered: ids.length });
    expect(receiver.eventIds().sort()).toEqual(ids.sort());
    expect(await endpoint.read()).toMatchObject({ missedEvents: 0 });
  });
});

test('the books balance', () => expectBalancedBooks(platform));
