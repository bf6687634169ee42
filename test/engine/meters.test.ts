import { expect, onTestFinished, test } from 'vitest';
import { recordResults } from '../../src/engine/attempt/record-results.ts';
import { storeEvents } from '../../src/engine/publish/publish-events.ts';
import { reviewGates } from '../../src/engine/sweep/sweep.ts';
import { claim, publish, record } from '../plans/routine-scenarios.ts';
import { ENDPOINTS, HUGE } from '../plans/skewed-data.ts';
import { useBacklogLab } from './backlog-lab.ts';

const { busy } = ENDPOINTS;
const lab = useBacklogLab();

test('a publish that drew its keys first, and commits last, is still admitted', async () => {
  const event = {
    tenantKey: HUGE.key,
    sourceKey: 0,
    id: 'late',
    type: 'common',
    occurredAt: new Date(),
    data: '{}',
  };
  const late = await lab.db.transaction(async (tx) => {
    await tx.sql(`select from tenants where key = ${HUGE.key} for no key update`);
    const waiting = storeEvents(lab.db, [{ event, endpointKeys: [busy], filteredOut: [] }]);
    await expect
      .poll(
        () =>
          lab.db.sql(
            `select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`,
          ),
        { interval: 10 },
      )
      .toHaveLength(1);
    for (let jobs = await publish(tx, [busy]); jobs.length > 0; )
      jobs = await record(tx, await claim(tx, jobs), 'delivered');
    return { waiting };
  });
  expect((await late.waiting).jobs).toMatchObject([{ eventId: 'late' }]);
});

test('successes that are counted as one keep their place among failures, and a passed lease is left out', async () => {
  await lab.db.sql(`update gates set window_size = 10 where endpoint_key = ${busy}`);
  const claims = await claim(lab.db, [
    ...(await publish(lab.db, [busy])),
    ...(await publish(lab.db, [busy])),
  ]);
  const outcomes = ['abandoned', 'delivered', 'delivered', 'abandoned', 'delivered', 'abandoned'];
  const results = claims.map((claimed, index) => ({
    ...{
      ...claimed,
      outcome: outcomes[index],
      number: 1,
      startedAt: new Date(),
      durationMs: 1,
      failureLimit: 20,
    },
    lease: index === 4 ? -1 : claimed.lease,
  }));
  const { recorded } = await recordResults(lab.db, results);
  expect(recorded.map(({ written }) => written)).toEqual([true, true, true, true, false, true]);
  expect(
    await lab.db.sql(
      `select failures, tickets from gates join meters using (endpoint_key) where endpoint_key = ${busy}`,
    ),
  ).toEqual([{ failures: 2, tickets: 1 }]);
  expect(await lab.db.sql('select from attempts')).toHaveLength(5);
});

test('the sweep takes a tenant that is no longer busy off the list', async () => {
  for (let jobs = await publish(lab.db, [busy]); jobs.length > 0; )
    jobs = await record(lab.db, await claim(lab.db, jobs), 'delivered');
  expect(await lab.db.sql('select tenant_key from busy_tenants')).toEqual([{ tenant_key: HUGE.key }]);
  await reviewGates(lab.db, {});
  expect(await lab.db.sql('select from busy_tenants')).toEqual([]);
});

test('delivery works in a database that publishes all its tables for logical replication', async () => {
  await lab.db.sql('create publication everything for all tables');
  onTestFinished(() => lab.db.sql('drop publication everything'));
  await lab.add(busy, ['pending']);
  expect(await lab.drain()).toEqual([1]);
  const withoutIdentity = await lab.db.sql(`
    select relname from pg_class c
    where relnamespace = 'public'::regnamespace and relkind = 'r' and relpersistence = 'p' and relreplident <> 'f'
      and not exists(select from pg_index where indrelid = c.oid and indisprimary)`);
  expect(withoutIdentity).toEqual([]);
});

test('a large payload is compressed with LZ4', async () => {
  const event = { tenantKey: HUGE.key, sourceKey: 0, id: 'large', type: 'common', occurredAt: new Date() };
  const data = JSON.stringify({ note: 'Blåbær '.repeat(2000) });
  await storeEvents(lab.db, [{ event: { ...event, data }, endpointKeys: [], filteredOut: [] }]);
  expect(await lab.db.sql('select data, pg_column_compression(data) as method from events')).toEqual([
    { data, method: 'lz4' },
  ]);
});
