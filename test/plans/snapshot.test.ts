import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  expireLeases,
  oldestDueSeconds,
  overdueJobs,
  reportWorker,
  reviewGates,
} from '../../src/engine/sweep/sweep.ts';
import { expectBalancedBooks } from '../support/engine.ts';
import { readsOf } from './reads.ts';
import { claim, publish, record } from './routine-scenarios.ts';
import { ENDPOINTS, openTenants } from './skewed-data.ts';

const { busy, rare } = ENDPOINTS;

let lab = null;
beforeAll(async () => {
  lab = await openTenants();
  await lab.db.sql(
    `update gates set window_size = 10, rate_limit = case endpoint_key when ${rare} then 1e5 end`,
  );
});
afterAll(() => lab?.close());

/** Three events to a plain endpoint and to one with a rate limit. */
async function deliver(db) {
  const deliveries = (jobs) => jobs.filter(({ kind }) => kind === 'deliver');
  for (let jobs = deliveries(await publish(db, [busy, rare])); jobs.length > 0; )
    jobs = deliveries(await record(db, await claim(db, jobs), 'delivered'));
}

const report = () => reportWorker(lab.db, { worker: randomUUID(), workerSlots: 1000, isNew: true });

test('under an open snapshot, neither a delivery nor a sweep reads what earlier deliveries have left behind', async () => {
  const rowsRead = async (step) => (await readsOf(lab.db, (tx, measure) => measure(() => step(tx)))).rows;
  const sweep = async (db) => {
    for (const chore of [expireLeases, reviewGates, overdueJobs, oldestDueSeconds]) await chore(db, {});
  };
  await lab.db.transaction(async (backup) => {
    await backup.sql(
      'set transaction isolation level repeatable read; set local idle_in_transaction_session_timeout = 0',
    );
    await backup.sql('select from gates');
    for (let round = 0; round < 10; round++) await deliver(lab.db);
    const early = await rowsRead(deliver);
    for (let round = 0; round < 150; round++) await deliver(lab.db);
    expect(await rowsRead(deliver)).toBeLessThan(early * 1.5);

    const unbounded = await rowsRead(sweep);
    // As after a search from the start that was slow, and once the margin has passed.
    await lab.db.sql(`update capacity set due_from = now(), due_from_until = now() + '30 s'`);
    expect(await rowsRead(sweep)).toBeLessThan(unbounded / 10);
  });
  await expectBalancedBooks(lab.db);
});

test('the sweep never passes a ticket that is out, and finds one that turns up behind it at its next search from the start', async () => {
  const backdate = (span) => lab.db.sql(`update open_deliveries set due_at = now() - interval '${span}'`);
  const overdue = async () => (await overdueJobs(lab.db, {})).length;
  await lab.db.sql(
    `update capacity set due_from = now() - interval '2 min', due_from_until = now() + '30 s'`,
  );
  await publish(lab.db, [busy]);
  await backdate('1 min');
  await report();
  expect(
    await lab.db.sql('select due_from = (select min(due_at) from open_deliveries) as met from capacity'),
  ).toEqual([{ met: true }]);
  expect(await overdue()).toBe(3);

  await backdate('1 h');
  await report();
  expect(await overdue()).toBe(0);
  await lab.db.sql(`update capacity set due_from_until = now() + '1 h'`);
  expect(await overdue(), 'after the clock was set back').toBe(3);
  await lab.db.sql('update capacity set due_from_until = now()');
  await report();
  expect(await overdue()).toBe(3);
});
