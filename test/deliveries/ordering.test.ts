import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { succeed } from '../support/api-client.ts';
import {
  acceptedIds,
  act,
  afterSweep,
  deliveryOf,
  eventually,
  expectBalancedBooks,
  setGate,
  statusCounts,
} from '../support/engine.ts';
import { usePlatform } from '../support/platform.ts';

const platform = usePlatform({ workers: 2 });

/** Publishes one batch. An id's first letter is its ordering key, and `x` means none. */
const publish = (tenant, ...ids) =>
  tenant.publishMany(ids.length, (index) => ({
    id: ids[index],
    orderingKey: ids[index][0] === 'x' ? null : ids[index][0],
  }));

const ofKey = (ids, key) => ids.filter((id) => id.startsWith(key));

test('each key arrives in order and one at a time, through failures and over two workers', async () => {
  const { tenant, receiver } = await platform.setUp({ ordered: true, retrySchedule: [0.1] });
  const underWay = new Set();
  const overlaps = [];
  receiver.answer = async ({ json: { id }, headers }) => {
    if (underWay.has(id[0])) overlaps.push(id);
    underWay.add(id[0]);
    await sleep(2);
    underWay.delete(id[0]);
    return id.endsWith('7') && headers['custas-delivery-id'].endsWith(':1') ? 500 : 200;
  };
  const ids = Array.from({ length: 200 }, (_, index) => `${'abcdefgh'[index % 8]}${index}`);
  await publish(tenant, ...ids.slice(0, 150));
  for (const id of ids.slice(150)) await publish(tenant, id);

  await eventually(() => statusCounts(tenant), { delivered: 200 });
  for (const key of 'abcdefgh') expect(ofKey(acceptedIds(receiver), key)).toEqual(ofKey(ids, key));
  expect(overlaps).toEqual([]);
  expect(receiver.mostInFlight).toBeGreaterThan(1);
  await expectBalancedBooks(platform);
});

test('a failing event blocks just its own key, and frees it when abandoned', async () => {
  const answer = ({ json }) => (json.id === 'a1' ? 500 : 200);
  const { tenant, receiver } = await platform.setUp({ ordered: true, retrySchedule: [3600], answer });
  await publish(tenant, 'a1', 'a2', 'b1', 'b2', 'x1');
  await eventually(() => statusCounts(tenant), { delivered: 3, failed: 1, pending: 1 });
  await afterSweep(platform);
  expect(receiver.eventIds()).not.toContain('a2');

  await succeed(act(tenant, await deliveryOf(tenant, 'a1'), 'retry'));
  await deliveryOf(tenant, 'a2', { status: 'delivered' });
  expect(ofKey(receiver.eventIds(), 'a')).toEqual(['a1', 'a1', 'a2']);
});

test('it keeps queueing while it is off, and a probe takes the first of a key', async () => {
  const { tenant, receiver, endpoint } = await platform.setUp({
    ordered: true,
    retrySchedule: Array(30).fill(0.1),
    answer: 500,
  });
  await publish(tenant, 'a1');
  await eventually(async () => (await endpoint.read()).isActive, false);
  expect(await tenant.publish({ id: 'a2', orderingKey: 'a' })).toMatchObject({ deliveries: 1 });
  expect(await endpoint.read()).toMatchObject({ missedEvents: 0 });

  await setGate(platform, endpoint, 'probe_at = now()');
  await eventually(() => receiver.requests.length, 21);
  await deliveryOf(tenant, 'a1', { status: 'failed' });
  receiver.answer = 200;
  await setGate(platform, endpoint, 'probe_at = now()');
  await deliveryOf(tenant, 'a2', { status: 'delivered' });
  expect(receiver.eventIds().slice(20)).toEqual(['a1', 'a1', 'a2']);
});

test('a replayed event waits for the one under way, and then goes ahead of later ones', async () => {
  const { tenant, receiver, endpoint } = await platform.setUp({ ordered: true });
  await publish(tenant, 'a1');
  const first = await deliveryOf(tenant, 'a1', { status: 'delivered' });
  await endpoint.change({ paused: true });
  await publish(tenant, 'a2', 'a3');
  await succeed(act(tenant, first, 'replay'));
  await endpoint.change({ paused: false });
  await eventually(() => receiver.eventIds(), ['a1', 'a2', 'a1', 'a3']);
});

test('becoming ordered puts what already waits in order', async () => {
  const answer = ({ json }) => sleep(json.id === 'a1' ? 200 : 0, 200);
  const { tenant, receiver, endpoint } = await platform.setUp({ paused: true, answer });
  await publish(tenant, 'a1', 'a2', 'a3');
  await endpoint.change({ ordered: true, paused: false });
  await publish(tenant, 'a4');
  await eventually(() => statusCounts(tenant), { delivered: 4 });
  expect(receiver.eventIds()).toEqual(['a1', 'a2', 'a3', 'a4']);
  expect(receiver.mostInFlight).toBe(1);
  await expectBalancedBooks(platform);
});
