import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { changesBetween, hidden, writeChanges } from '../../src/audit/changes.ts';

const written = (before, after) => JSON.parse(writeChanges(changesBetween(before, after)));

test('only what differs is written, and of a secret only that it does', () => {
  const before = { same: [1], gone: 0, unset: null, kept: hidden('a'), rotated: hidden('b') };
  expect(written(before, { same: [1], kept: hidden('a'), rotated: hidden('c'), added: hidden('') })).toEqual({
    gone: { before: 0, after: null },
    rotated: { before: '[hidden]', after: '[hidden]' },
    added: { before: null, after: '[hidden]' },
  });
});

test('a long text is cut around its first difference, wherever that is', async () => {
  const check = (unit, head, tail) => {
    const [before, after] = ['<old>', '<new>'].map((word) => unit.repeat(head) + word + unit.repeat(tail));
    const { text } = written({ text: before }, { text: after });
    expect([text.before, text.after]).toEqual([
      expect.stringContaining('<old>'),
      expect.stringContaining('<new>'),
    ]);
    expect(text.after.length).toBeLessThanOrEqual(2002);
    expect(text.after.isWellFormed()).toBe(true);
    expect(after).toContain(text.after.replaceAll('…', ''));
    expect(text.cut ?? false).toBe(text.after !== after || after.length > 2000);
  };
  const count = fc.oneof(fc.nat(1100), fc.nat(30_000));
  await fc.assert(fc.property(fc.constantFrom('a', '👧', '"\n'), count, count, check), { seed: 1 });
});

test('a long list is cut to the items that left it or joined it', () => {
  const types = Array.from({ length: 1000 }, (_, at) => `order.${at}`);
  expect(written({ types }, { types: [...types.slice(1), 'order.new'] }).types).toEqual({
    before: ['order.0'],
    after: ['order.new'],
    cut: true,
  });
  const { after } = written({}, { types }).types;
  expect(after).toEqual(types.slice(0, after.length));
  expect(JSON.stringify(after).length).toSatisfy((length) => length > 1900 && length <= 2001);
});
