import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { changeGate } from '../../src/engine/engine.ts';
import { stepTaskRoutine } from '../../src/engine/recover/endpoint-tasks.ts';
import { TASK_STEP_SIZE } from '../../src/engine/shared/thresholds.ts';
import { record } from '../plans/routine-scenarios.ts';
import { addHistory, ENDPOINTS } from '../plans/skewed-data.ts';
import { ascending, at, FATES, useBacklogLab } from './backlog-lab.ts';

const { busy, ordered, rare } = ENDPOINTS;
const lab = useBacklogLab();
const replay = (asked = {}, endpoint = busy) =>
  lab.startTask(endpoint, { kind: 'replay', since: at(1), ...asked });
const count = (from) => lab.db.value(`(select count(*)::integer from ${from})`, []);

test('each event of the range and type arrives once, whatever had become of it, but no ping and none erased', async () => {
  const all = Object.keys(FATES);
  const place = fc.integer({ min: 1, max: all.length });
  const property = fc.asyncProperty(
    fc.shuffledSubarray(all, { minLength: all.length }),
    fc.tuple(place, place).map(ascending),
    fc.constantFrom(undefined, 'odd'),
    async (fates, [from, to], eventType) => {
      await lab.reset();
      await lab.add(busy, fates, 1, { type: `case n % 2 when 1 then 'odd' else 'even' end` });
      await lab.add(rare, ['delivered', 'missed'], 101, { time: `${from}000`, type: `'odd'` });
      await replay({ since: at(from), until: at(to), eventType });

      const numbers = fates.map((_, index) => index + 1);
      const replayed = numbers.filter(
        (n) => n >= from && n <= to && (!eventType || n % 2) && !['ping', 'erased'].includes(fates[n - 1]),
      );
      const dueAnyway = numbers.filter((n) => /pending|Sent/.test(fates[n - 1]));
      expect(ascending(await lab.drain())).toEqual(ascending([...new Set([...replayed, ...dueAnyway])]));
      expect(await count(`deliveries where cause = 'replay'`)).toBe(replayed.length);
    },
  );
  await fc.assert(property, { seed: 13, numRuns: 5, examples: [[all, [1, all.length], undefined]] });
});

test('an ordered endpoint gets the range oldest first, with what was waiting in its place', async () => {
  await lab.add(ordered, ['delivered', 'exhausted', 'missed', 'retrying']);
  await addHistory(lab.db, 5, 5, { endpoint: ordered, status: `'pending'`, stage: `'blocked'` });
  await replay({}, ordered);
  expect(await lab.drain()).toEqual([1, 2, 3, 4, 5]);
});

test('an attempt in flight is waited for, and what has gone meanwhile does not go again', async () => {
  await lab.add(busy, ['delivered', 'pending']);
  const inFlight = await lab.claimNext();
  await replay();
  expect(await lab.drain()).toEqual([1]);
  expect(await lab.drain()).toEqual([]);
  await record(lab.db, inFlight, 'abandoned');
  expect(await lab.drain()).toEqual([2]);
  expect(await count('endpoint_tasks')).toBe(0);
});

test('a waiting delivery that arrives before the task has come to it counts as replayed', async () => {
  await lab.add(busy, ['pending', 'delivered']);
  await replay();
  await record(lab.db, await lab.claimNext(), 'delivered');
  expect(await lab.drain()).toEqual([2]);
});

test('it goes on from any step, through events of one instant, and a second press meanwhile adds nothing', async () => {
  const events = TASK_STEP_SIZE + 10;
  await addHistory(lab.db, 1, events, { endpoint: busy, time: '1000' });
  await replay();
  await stepTaskRoutine(lab.db, { endpoint: busy, waits: false });
  const arrived = await lab.claimNext();
  await record(lab.db, arrived, 'delivered');
  await replay();
  expect(await count('endpoint_tasks')).toBe(1);
  await lab.runTasks();
  expect(await count(`deliveries where cause = 'replay'`)).toBe(events);
  expect(await count(`deliveries where status = 'pending'`)).toBe(events - arrived.length);
});

test.for([
  ['leaves out what is abandoned before it has come to it', false, [3]],
  ['is made anew by a press after an abandoning', true, [1, 2, 3]],
])('it %s', async ([, pressesAgain, arrived]) => {
  await lab.add(busy, ['retrying', 'delivered', 'delivered']);
  await replay();
  await lab.startTask(busy, { kind: 'abandon', until: at(2) });
  if (pressesAgain) await replay();
  expect(ascending(await lab.drain())).toEqual(arrived);
});

describe('once all is queued and two have been tried', () => {
  async function tryTwoOfFour() {
    await lab.add(busy, Array(4).fill('delivered'));
    await lab.db.sql(`update gates set window_size = 2 where endpoint_key = ${busy}`);
    await replay({ until: at(4) });
    await lab.runTasks();
    const [first, second] = await lab.claimNext();
    await record(lab.db, [first], 'delivered');
    await record(lab.db, [second], 'failed');
  }

  test('a second press leaves out the one that arrived, and a press after the end sends all again', async () => {
    await tryTwoOfFour();
    await replay({ until: at(3) });
    expect(ascending(await lab.drain())).toEqual([2, 3, 4]);
    await replay({ until: at(3) });
    expect(ascending(await lab.drain())).toEqual([1, 2, 3]);
  });

  test('a wider range is a replay of its own', async () => {
    await tryTwoOfFour();
    await replay({ since: at(0) });
    expect(ascending(await lab.drain())).toEqual([1, 2, 3, 4]);
  });
});

test('an endpoint that is off refuses it, and one that is paused keeps it waiting', async () => {
  await lab.add(busy, ['delivered']);
  await changeGate(lab.context, busy, { active: false, paused: true });
  await expect(replay()).rejects.toMatchObject({ code: 'endpoint_off' });
  await changeGate(lab.context, busy, { active: true });
  await replay();
  expect(await lab.drain()).toEqual([]);
  await changeGate(lab.context, busy, { paused: false });
  expect(await lab.drain()).toEqual([1]);
});
