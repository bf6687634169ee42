import * as fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Allowance } from '../../api/allowance.ts';
import { LoadLimits, Pass } from '../../api/load-limits.ts';
import { Quota } from '../../api/quota.ts';
import { RateCounter } from '../../src/organizations/rate-limits.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A request that has asked for an amount. Its `state` says what came of that. */
function ask(allowance, owner, amount, { stalls = false } = {}) {
  const request = { owner, state: 'waits', end: () => allowance.giveBack(request) };
  void Promise.resolve(allowance.take(request, amount, 5000)).then((granted) => {
    request.state = granted ? 'granted' : 'refused';
    if (!granted || !stalls) return;
    request.cutOff = () => {
      request.state = 'cut off';
      request.end();
    };
  });
  return request;
}

async function statesAfter(ms, ...requests) {
  await vi.advanceTimersByTimeAsync(ms);
  return requests.map(({ state }) => state).join(', ');
}

test('an owner past its share waits and is refused, while another is served at once', async () => {
  const allowance = new Allowance(90);
  const requests = ['a', 'a', 'a', 'b'].map((owner) => ask(allowance, owner, 30));
  expect(await statesAfter(0, ...requests)).toBe('granted, granted, waits, granted');
  expect(await statesAfter(5000, ...requests)).toBe('granted, granted, refused, granted');
});

test('a large amount is not starved by a stream of small ones, and shuts no newcomer out', async () => {
  const allowance = new Allowance(80);
  const first = ask(allowance, 'stream', 20);
  const waiting = [ask(allowance, 'large', 70), ask(allowance, 'stream', 20), ask(allowance, 'newcomer', 5)];
  expect(await statesAfter(0, ...waiting)).toBe('waits, waits, granted');
  first.end();
  expect(await statesAfter(0, ...waiting)).toBe('granted, waits, granted');
});

test('after a second, a waiter gets the room of the most stalled client of whoever holds most', async () => {
  const allowance = new Allowance(90);
  const stalled = [
    ['small', 15],
    ['big', 25],
    ['big', 25],
  ].map(([owner, amount]) => ask(allowance, owner, amount, { stalls: true }));
  const [own, other] = [ask(allowance, 'big', 25), ask(allowance, 'other', 40)];
  expect(await statesAfter(999, ...stalled, own, other)).toBe('granted, granted, granted, waits, waits');
  expect(await statesAfter(1, ...stalled, other)).toBe('granted, cut off, granted, granted');
});

test('a waiter that its own share holds back cuts nobody off', async () => {
  const allowance = new Allowance(48);
  const requests = [
    ask(allowance, 'a', 13),
    ask(allowance, 'b', 16, { stalls: true }),
    ask(allowance, 'a', 26),
  ];
  expect(await statesAfter(2000, ...requests)).toBe('granted, granted, waits');
});

test("a token's bodies for a tenant that is stuck give way to those for another, and all room comes back", async () => {
  const limits = new LoadLimits(20);
  const publishes = [...Array(60).fill(1), 2].map((key) => {
    const pass = new Pass(limits);
    pass.belongTo('publisher');
    const request = { pass, state: 'waits' };
    pass
      .makeRoomForBody(100_000)
      .then(() => pass.countAgainstNamed({ key, rateLimit: { publish: 5000 } }))
      .then(
        () => Object.assign(request, { state: 'goes' }),
        () => Object.assign(request, { state: 'refused' }).pass.end(),
      );
    return request;
  });
  expect(await statesAfter(2000, publishes[15], publishes[16], publishes.at(-1))).toBe('goes, refused, goes');
  for (const { pass } of publishes) pass.end();
  await vi.advanceTimersByTimeAsync(0);
  const lent = ({ pass }) => limits.namedWork.lentTo(pass) + limits.largeWork.lentTo(pass);
  expect(publishes.filter(lent)).toEqual([]);
});

test('a body keeps others waiting only if they are not its own tenant', async () => {
  const limits = new LoadLimits(20);
  const batchOf = (owner) => {
    const pass = new Pass(limits);
    pass.belongTo(owner);
    pass.makeRoomForBody(10 * 2 ** 20).catch(() => {});
    return pass;
  };
  const [first] = [batchOf(1), batchOf(1)];
  expect(first.keepsOthersWaiting).toBe(false);
  batchOf(2);
  expect(first.keepsOthersWaiting).toBe(true);
  await vi.advanceTimersByTimeAsync(5000);
  expect(first.keepsOthersWaiting).toBe(false);
});

test('those who wait for a turn are refused only once their line stands still', async () => {
  const turns = new Quota(1);
  const requests = Array.from({ length: 30 }, () => ask(turns, 'a', 1));
  for (const request of requests.slice(0, 20)) {
    expect(await statesAfter(500, request, requests.at(-1))).toBe('granted, waits');
    request.end();
  }
  expect(await statesAfter(2000, ...requests.slice(20, 22))).toBe('granted, refused');
});

test('no more is ever lent than there is, every waiter is answered, and all comes back', async () => {
  const step = fc.tuple(fc.constantFrom('ask', 'stall', 'end', 'wait'), fc.nat(3), fc.nat(120));
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 30, size: 'max' }), async (steps) => {
      const allowance = new Allowance(100);
      const requests = [];
      for (const [action, owner, amount] of steps) {
        if (action === 'end') requests[amount % requests.length]?.end();
        else if (action !== 'wait')
          requests.push(ask(allowance, owner, amount, { stalls: action === 'stall' }));
        await vi.advanceTimersByTimeAsync(action === 'wait' ? amount * 20 : 0);
        expect(requests.reduce((sum, request) => sum + allowance.lentTo(request), 0)).toBeLessThanOrEqual(
          100,
        );
      }
      expect(await statesAfter(5000, ...requests)).not.toContain('waits');
      for (const request of requests) request.end();
      expect(allowance.takeNow({ owner: 0 }, 100)).toBe(true);
    }),
    { seed: 3, numRuns: 50 },
  );
});

test('a process that is full of requests refuses their tenant, and all room comes back', () => {
  const limits = new LoadLimits(20);
  const passOf = (owner) => {
    const pass = new Pass(limits);
    pass.belongTo(owner);
    return pass;
  };
  for (let round = 0; round < 2; round++) {
    const passes = Array.from({ length: 1333 }, () => passOf(1));
    expect(() => passOf(1)).toThrow('Try again shortly');
    passes.push(passOf(2));
    passes[0].countReceived(85 * 2 ** 20);
    expect(() => passes[1].countReceived(2 ** 20)).toThrow('Try again shortly');
    passes[2].countReceived(1024);
    passes.at(-1).countReceived(10 * 2 ** 20);
    for (const pass of passes) pass.end();
  }
});

test('a rate takes whoever keeps to it, and never more than a second ahead', async () => {
  const gaps = fc.array(fc.oneof(fc.constant(0), fc.nat(1500)), { maxLength: 60, size: 'max' });
  await fc.assert(
    fc.property(gaps, fc.integer({ min: 1, max: 10 }), (gaps, rate) => {
      const counter = new RateCounter();
      const taken = [];
      let now = 0;
      for (const gap of gaps) {
        now += gap;
        const isUnder = taken.filter((at) => at >= now - 1000).length === 0 || taken.length < rate;
        if (counter.take(1, rate, now)) taken.push(now);
        else expect(isUnder || gap > 1000 / rate).toBe(false);
      }
      for (const [index, at] of taken.entries())
        expect(taken.length - index).toBeLessThanOrEqual(rate + (rate * (taken.at(-1) - at)) / 1000 + 1e-6);
    }),
    { seed: 3 },
  );
});
