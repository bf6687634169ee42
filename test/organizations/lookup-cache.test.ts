import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { LookupCache } from '../../src/db/lookup-cache.ts';

/** A cache whose queries the test answers itself. */
function setUp() {
  const cache = new LookupCache();
  const queries = [];
  const get = () => cache.get('key', () => queries[queries.push(Promise.withResolvers()) - 1].promise);
  return { cache, queries, get };
}

test('lookups share a query, and its answer is kept', async () => {
  const { queries, get } = setUp();
  const both = Promise.all([get(), get()]);
  queries[0].resolve('row');
  expect([...(await both), await get()]).toEqual(['row', 'row', 'row']);
  expect(queries).toHaveLength(1);
});

test('those who joined a query that missed ask again, together', async () => {
  const { queries, get } = setUp();
  const all = Promise.all([get(), get(), get()]);
  queries[0].resolve(undefined);
  await expect.poll(() => queries.length).toBe(2);
  queries[1].resolve('new row');
  expect(await all).toEqual([undefined, 'new row', 'new row']);
});

test('a failure is not kept', async () => {
  const { queries, get } = setUp();
  const first = get();
  queries[0].reject(new Error('down'));
  await expect(first).rejects.toThrow('down');
  const second = get();
  queries[1].resolve('row');
  expect(await second).toBe('row');
});

test.each([
  ['a change here', (cache) => cache.clear()],
  ['a second', () => sleep(1000)],
])('an answer that was on its way during %s is not kept', async (_, meanwhile) => {
  const { cache, queries, get } = setUp();
  const slow = get();
  await meanwhile(cache);
  queries[0].resolve('revoked key');
  await slow;
  const next = get();
  queries[1].resolve(undefined);
  expect(await next).toBeUndefined();
});
