import * as fc from 'fast-check';
import pg from 'pg';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { jsonPattern, textPattern } from '../../src/input/search-text.ts';

const client = new pg.Client(inject('postgresUrl'));
beforeAll(() => client.connect());
afterAll(() => client.end());

async function holds(text, pattern) {
  return (await client.query('select $1 collate "C" ~ $2 as holds', [text, pattern])).rows[0].holds;
}

const numbered = (text) =>
  text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

test.each([
  ['ÅSA ÖBERG', 'åsa öberg'],
  ['ΟΔΟΣ', 'οδος'],
  ['ΟΔΟΣ', 'οδοσ'],
  ['ЁЛКА', 'ёлка'],
  ['STRASSE', 'Straße'],
  ['İZMİR', 'izmir'],
  ['ISPARTA', 'ısparta'],
  ['𐐀', '𐐨'],
  ['I'.repeat(256), 'i'.repeat(256)],
  ['ß'.repeat(256), 'ẞ'.repeat(256)],
  ['山😀'.repeat(85), '山😀'.repeat(85)],
])('%s and its other case find each other, escaped or not', async (...pair) => {
  for (const [sought, text] of [pair, pair.toReversed()]) {
    expect(await holds(`<${text}>`, textPattern(sought))).toBe(true);
    expect(await holds(`"<${numbered(text)}>"`, jsonPattern(sought))).toBe(true);
  }
});

test.each([
  ['2019', String.raw`"it\u2019s"`],
  ['name', String.raw`"\name"`],
  ['å', String.raw`"\\u00e5"`],
  ['\\', String.raw`"\/\"\u00e5"`],
  ['asa', '"åsa"'],
])('%s is not in %s', async (sought, json) => {
  expect(await holds(json, jsonPattern(sought))).toBe(false);
});

test('a pattern finds what a plain comparison finds, however the JSON is written', async () => {
  const characters = fc.constantFrom(...'aAåÅжЖun0e5\\\\""//%_.*[($^|\'\n\t 😀');
  const ways = [
    (character) => JSON.stringify(character).slice(1, -1),
    (character) => JSON.stringify(character).slice(1, -1).replace('/', '\\/'),
    numbered,
    (character) => numbered(character).replace(/[a-f]/g, (digit) => digit.toUpperCase()),
  ];
  const written = fc.array(fc.tuple(characters, fc.constantFrom(...ways)), { maxLength: 30, size: 'max' });
  const seen = new Set();
  const property = fc.asyncProperty(
    written,
    fc.nat(30),
    fc.array(characters, { maxLength: 1 }),
    async (parts, at, extra) => {
      const text = parts.map(([character]) => character).join('');
      const sought = [...[...text.toUpperCase()].slice(at % 10, (at % 10) + (at % 4)), ...extra].join('');
      const expected = text.toLowerCase().includes(sought.toLowerCase());
      seen.add(expected);
      expect(await holds(text, textPattern(sought))).toBe(expected);
      const json = parts.map(([character, write]) => write(character)).join('');
      expect(await holds(json, jsonPattern(sought))).toBe(expected);
    },
  );
  await fc.assert(property, { seed: 13, numRuns: 200 });
  expect(seen.size).toBe(2);
});
