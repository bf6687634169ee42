import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { failureMeter } from '../../api/portal/ui/chart.ts';
import { indentJson } from '../../api/portal/ui/json-view.ts';
import { roughly } from '../../api/portal/ui/times.ts';
import { Mistyped } from '../../src/errors/mistyped.ts';
import { readDuration, readGaps, readNumber, writeDuration, writeNumber } from '../../src/input/amounts.ts';

test('indenting changes nothing but the whitespace between tokens', async () => {
  expect(indentJson('{"n":12345678901234567890,"10":[1.10,1E3,{}],"2":"\\u0041 ,:"}')).toBe(
    '{\n  "n": 12345678901234567890,\n  "10": [\n    1.10,\n    1E3,\n    {}\n  ],\n  "2": "\\u0041 ,:"\n}',
  );
  const indentsLikeTheStandard = (value) => {
    expect(indentJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
  };
  await fc.assert(fc.property(fc.jsonValue({ maxDepth: 6, stringUnit: 'binary' }), indentsLikeTheStandard), {
    seed: 1,
  });
});

test.for([
  [
    readNumber,
    {
      '1,000': 1000,
      '1\u202f000': 1000,
      "1'000": 1000,
      '1.000.000': 1e6,
      '1.000,5': 1000.5,
      '1,5': 1.5,
      '0,125': 0.125,
      '１２': 12,
      '-1': -1,
    },
  ],
  [
    readDuration,
    {
      90: 90,
      '1.5m': 90,
      '1,5 h': 5400,
      '2 Hours': 7200,
      '1h30m': 5400,
      '1 hour and 30 minutes': 5400,
      '1 day, 1h': 90_000,
      '1 week': 604_800,
      'an hour': 3600,
      '500ms': 0.5,
      '1,800': 1800,
      '1.1h': 3960,
    },
  ],
  [
    readGaps,
    {
      '10s 5m 1h': [10, 300, 3600],
      '10,60,300': [10, 60, 300],
      '10 60 300': [10, 60, 300],
      '10,60': [10, 60],
      '[5, 1.5]': [5, 1.5],
      '1h30m': [5400],
      '10s, 1h 30m;2h': [10, 5400, 7200],
      '10s, 5m and 1h': [10, 300, 3600],
      '1m\n1m': [60, 60],
    },
  ],
])('input as people type it is read as they mean it: %#', ([read, meanings]) => {
  expect(Object.fromEntries(Object.keys(meanings).map((text) => [text, read(text)]))).toEqual(meanings);
});

test.for([
  ['1.000', readNumber, 'write 1000 or 1.'],
  ['1,00,0', readNumber, 'must be a number'],
  ['0x10', readNumber, 'must be a number'],
  ['1.800s', readDuration, 'write 1800 or 1.8.'],
  ['1h30', readDuration, 'must be a time like'],
  ['1 month', readDuration, 'must be a time like'],
  ['5m 1h', readDuration, 'must be a time like'],
  ['1,800', readGaps, 'write 1800s for one gap, or 1s, 800s for two'],
  ['10, 1 800', readGaps, 'write 1800s for one gap, or 1s, 800s for two'],
  ['1,5h', readGaps, 'write 1.5h for one gap, or 1h, 5h for two'],
  ['1h 30m', readGaps, 'write 1h30m for one gap, or 1h, 30m for two'],
  ['60 300 1,800', readGaps, 'must be times with commas between'],
  ['1,800 3,600', readGaps, 'must be times with commas between'],
  ['60,1,000', readGaps, 'must be times with commas between'],
  ['1.5.2', readGaps, 'must be times with commas between'],
])('%s gets a message', ([text, read, message]) => {
  expect(() => read(text)).toThrow(message);
});

test('whatever a page writes is read back the same', async () => {
  const amount = fc.oneof(
    fc.integer({ min: 1, max: 9_999_999 }).map((thousandths) => thousandths / 1000),
    fc.integer({ min: 1, max: 1440 }).map((minutes) => minutes * 60),
  );
  const survives = (amounts) => {
    expect(amounts.map(writeNumber).map(readNumber)).toEqual(amounts);
    expect(amounts.map(writeDuration).map(readDuration)).toEqual(amounts);
    expect(readGaps(amounts.map(writeDuration).join(', '))).toEqual(amounts);
    for (const whole of amounts.map(Math.ceil))
      for (const locale of ['en', 'fr', 'de-CH'])
        expect(readNumber(whole.toLocaleString(locale))).toBe(whole);
  };
  await fc.assert(fc.property(fc.array(amount, { minLength: 1, maxLength: 6 }), survives), { seed: 1 });
});

test('any text gives finite numbers, or a message', async () => {
  const unit = fc.constantFrom(...'0159,,.. \n;hms-', 'and ', '000');
  const isReadOrRefused = (text) => (read) => {
    try {
      return [read(text)].flat().every(Number.isFinite);
    } catch (error) {
      return error instanceof Mistyped;
    }
  };
  const holds = (text) => [readNumber, readDuration, readGaps].every(isReadOrRefused(text));
  await fc.assert(fc.property(fc.string({ unit }), holds), { seed: 1, numRuns: 500 });
});

test('a rough time is never far off', () => {
  expect([59, 116, 3590, 6960, 86_390, 170_000].map(roughly)).toEqual([
    '59 s',
    '2 min',
    '1 h',
    '1 h 56 min',
    '1 d',
    '1 d 23 h',
  ]);
});

test.for([
  [3, 10, 3, 10],
  [0, 1_000_000, 0, 20],
  [1, 1_000_000, 1, 20],
  [500_000, 1_000_000, 10, 20],
  [999_999, 1_000_000, 19, 20],
  [25, 20, 20, 20],
])('the meter for %i failures of %i fills %i of %i marks', ([failures, limit, filled, marks]) => {
  const meter = String(failureMeter(failures, limit));
  expect([meter.split('"failed"').length - 1, meter.split('<rect').length - 1]).toEqual([filled, marks]);
});
