import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { indentJson } from '../../api/portal/ui/json-view.ts';
import { readDuration, writeDuration } from '../../api/portal/ui/times.ts';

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

test('a duration is read as people type it, and as the portal writes it', async () => {
  expect(['90', '1.5m', '2 Hours', '1 d', '5ms', 'soon'].map(readDuration)).toEqual([
    90,
    90,
    7200,
    86_400,
    '5ms',
    'soon',
  ]);
  const survives = (tenths) => readDuration(writeDuration(tenths / 10)) === tenths / 10;
  await fc.assert(fc.property(fc.integer({ min: 1, max: 864_000 }), survives), { seed: 1 });
});
