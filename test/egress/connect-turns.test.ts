import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { ConnectTurns } from '../../src/egress/connect-turns.ts';
import { Deadline } from '../../src/egress/deadline.ts';

function lineUp(origins) {
  const turns = new ConnectTurns();
  const started = [];
  for (const origin of origins) Promise.resolve(turns.wait(origin)).then(() => started.push(origin));
  return { turns, started };
}

test('one connection starts in each turn, and a crowd for one origin does not keep another waiting', async () => {
  const { started } = lineUp('aaaab');
  await Promise.resolve();
  expect(started.join('')).toBe('a');
  for (const expected of ['aa', 'aab', 'aaba', 'aabaa']) {
    await setImmediate();
    expect(started.join('')).toBe(expected);
  }
});

test('a connection that comes free lets one who waits for its origin go at once', async () => {
  const { turns, started } = lineUp('abcc');
  turns.release('c');
  await Promise.resolve();
  expect(started.join('')).toBe('ac');
});

test("the wait for a turn is not taken from the receiver's time", async () => {
  const deadline = new Deadline(50);
  let passed = false;
  deadline.onPassed(() => {
    passed = true;
  });
  expect(await deadline.pausedFor(sleep(150))).toBeGreaterThan(100);
  expect(passed).toBe(false);
  await expect.poll(() => passed).toBe(true);
});
