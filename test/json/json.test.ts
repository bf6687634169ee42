import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { depthOf, elementsOf, membersOf, mostNamesIn, repeatedNameIn } from '../../src/json/cut-json.ts';
import { parseJson } from '../../src/json/parse-json.ts';
import { RawJson, stringifyJson } from '../../src/json/raw-json.ts';
import { sameJson } from '../../src/json/same-json.ts';
import { refusalFrom } from '../support/refusal-from.ts';

const RUNS = { seed: 2, numRuns: 500 };

const space = fc.constantFrom('', '', ' ', '\r\n\t', '\n  ');
const characters = ['a', '"', '\\', '{', '}', '[', ']', ',', ':', ' ', '\0', '\ud83d', '山', '👧'];
const string = fc.oneof(
  fc.string({ unit: fc.constantFrom(...characters), maxLength: 6 }),
  fc.constantFrom('__proto__', 'constructor', '10', '2'),
);
const scalar = fc.oneof(
  string.map((value) => JSON.stringify(value)),
  fc.constantFrom(
    '12345678901234567890',
    '1.10',
    '1E3',
    '-0',
    '1e-999',
    'true',
    'false',
    'null',
    '"\\u0041"',
  ),
);
const listText = (elements, gap) => `[${gap}${elements.join(`${gap},${gap}`)}${gap}]`;
const objectText = (members, gap) =>
  `{${gap}${members.map(([name, value]) => `${JSON.stringify(name)}${gap}:${gap}${value}`).join(`${gap},${gap}`)}${gap}}`;
const { json, members, elements } = fc.letrec((tie) => ({
  elements: fc.array(tie('json'), { maxLength: 4 }),
  members: fc.uniqueArray(fc.tuple(string, tie('json')), { maxLength: 4, selector: ([name]) => name }),
  json: fc.oneof(
    { maxDepth: 4 },
    scalar,
    fc.tuple(tie('elements'), space).map(([parts, gap]) => listText(parts, gap)),
    fc.tuple(tie('members'), space).map(([parts, gap]) => objectText(parts, gap)),
  ),
}));

describe('cutting', () => {
  test('gives back the exact text of each member', async () => {
    const property = fc.property(members, space, (parts, gap) => {
      const text = gap + objectText(parts, gap) + gap;
      const cut = [...membersOf(text)];
      expect(cut).toEqual(parts);
      const parsed = new Map(Object.entries(JSON.parse(text)));
      for (const [name, value] of cut)
        expect(JSON.stringify(JSON.parse(value))).toBe(JSON.stringify(parsed.get(name)));
    });
    await fc.assert(property, RUNS);
  });

  test('finds a repeated name at any depth, and none where there is none', async () => {
    const property = fc.property(
      members,
      elements,
      string,
      json,
      space,
      (parts, before, name, value, gap) => {
        const others = parts.filter(([other]) => other !== name);
        const within = (inner) =>
          objectText([...others, [name, listText([...before, objectText(inner, gap)], gap)]], gap);
        const once = [[name, value], ...others];
        expect(repeatedNameIn(within(once))).toBeUndefined();
        expect(repeatedNameIn(within([...once, [name, value]]))).toEqual([name, String(before.length), name]);
      },
    );
    await fc.assert(property, RUNS);
  });

  test('counts no fewer names than there are, and finds the depth as it cuts members', async () => {
    const property = fc.property(members, space, (parts, gap) => {
      const text = objectText(parts, gap);
      const names = text.match(/"(?:[^"\\]|\\.)*"\s*:?/gs)?.filter((token) => token.endsWith(':')) ?? [];
      expect(mostNamesIn(text)).toBeGreaterThanOrEqual(names.length);
      const reached = { depth: 0 };
      membersOf(text, { reached });
      expect(reached.depth + 1).toBe(depthOf(text));
    });
    await fc.assert(property, RUNS);
    expect(mostNamesIn('{"at" : "12:30:00","list":[{"a":1}]}')).toBe(3);
  });

  test('gives back the exact text of each element', async () => {
    const property = fc.property(elements, space, (parts, gap) => {
      expect(elementsOf(gap + listText(parts, gap) + gap)).toEqual(parts);
    });
    await fc.assert(property, RUNS);
  });

  test('measures the depth that JSON.parse builds', async () => {
    const depth = (value) =>
      value && typeof value === 'object' ? 1 + Math.max(0, ...Object.values(value).map(depth)) : 0;
    await fc.assert(
      fc.property(json, (text) => depthOf(text) === depth(JSON.parse(text))),
      RUNS,
    );
    expect(depthOf('{}')).toBe(1);
  });

  test('refuses a name given twice, however it is escaped, at its own level only', () => {
    expect(refusalFrom(() => membersOf('{"data":1,"d\\u0061ta":2}'))).toMatchObject({
      kind: 'invalid',
      field: 'data',
    });
    expect(membersOf('{"data":{"a":1,"a":2}}').get('data')).toBe('{"a":1,"a":2}');
  });
});

describe('parseJson', () => {
  const refusalOf = (input) => refusalFrom(() => parseJson(Buffer.from(input)));

  test('drops a byte-order mark and keeps all else', () => {
    expect(parseJson(Buffer.from('\uFEFF{\r\n "a": "Åsa"}'))).toEqual({
      text: '{\r\n "a": "Åsa"}',
      value: { a: 'Åsa' },
    });
  });

  test.each([
    ['', 'is empty'],
    ['{"a":1', 'ends too early, at line 1, column 7'],
    ['{"a":"hunter2', 'ends too early'],
    ['{"a":[', 'ends too early'],
    ['{"a":1,\n}', 'line 2, column 1: a comma must not come before a closing bracket'],
    ['{"a":1,b:2}', 'column 8: expected double-quoted property name'],
    ['// note\n{}', 'line 1, column 1: comments are not allowed'],
    ["{'a':1}", "line 1, column 2: expected property name or '}'"],
    ['{"a":[1,]}', 'line 1, column 9: a comma must not'],
    ['{"b":[],"a": hunter2}', 'line 1, column 14: expected a value'],
    ['{"a":"x\\"]",\r\n"b":}', 'line 2, column 5: expected a value'],
    ['{"a":True}', 'line 1, column 6: expected a value'],
    ['{"a":"hunter2\n"}', 'line 1, column 14: bad control character'],
    ['{}\n{}', 'line 2, column 1: unexpected non-whitespace character after the JSON'],
    ['{"a" 1}', "column 6: expected ':' after property name"],
    ['{"a":[1}', "column 8: expected ',' or ']'"],
    ['{"a":"b"c"}', "column 9: expected ',' or '}'"],
    ['{"a":"b""}', "column 9: expected ',' or '}'"],
    ['{"a":1.}', 'column 8: expected a digit'],
    ['{"a":"\\\\hunter2\\x"}', 'column 16: bad escape'],
    ['{"a":"hunter2\\u12"}', 'column 14: bad escape'],
    ['{"hunter2\t":1}', 'column 10: bad control character'],
    ['{"a":1 /* b */}', 'column 8: comments are not allowed'],
    ['[\u00a01]', 'column 2: expected a value'],
    ['hunter2 at position 3', 'line 1, column 1: expected a value'],
    [Buffer.from('{"a":"Åsa"}', 'latin1'), 'not valid UTF-8'],
    [Buffer.from('\uFEFF{}', 'utf16le'), 'not valid UTF-8'],
  ])('explains %j', (input, explanation) => {
    const { kind, message } = refusalOf(input);
    expect(kind).toBe('malformed_json');
    expect(message).toContain(explanation);
    expect(message).not.toContain('hunter2');
  });

  test('places any damage without quoting the text', async () => {
    const damage = fc.constantFrom('', 'x', ',', '}', ']', '"', ':', '\\', '-', '\n');
    const property = fc.property(json, fc.nat(), damage, (inner, place, inserted) => {
      const whole = `["hunter2",${inner}]`;
      const at = place % whole.length;
      const bytes = Buffer.from(whole.slice(0, at) + inserted + whole.slice(at + 1));
      try {
        parseJson(bytes);
      } catch ({ kind, message }) {
        expect(kind).toBe('malformed_json');
        expect(message).toMatch(/line \d+, column \d+/);
        expect(message).not.toContain('unter');
      }
    });
    await fc.assert(property, RUNS);
  });

  test('refuses absurd nesting, but not brackets in strings or an event at its limit in a batch', () => {
    const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
    expect(refusalOf(nested(100_000)).kind).toBe('too_large');
    expect(refusalOf('['.repeat(100_000)).kind).toBe('too_large');
    expect(refusalOf(']'.repeat(100_000) + '['.repeat(100_000)).message).toContain('line 1, column 1:');
    expect(parseJson(Buffer.from(`"${nested(1000)}"`)).value).toBe(nested(1000));
    expect(parseJson(Buffer.from(nested(103))).text).toBe(nested(103));
  });
});

describe('sameJson', () => {
  test('overlooks spacing and key order', async () => {
    const property = fc.property(members, (parts) =>
      sameJson(objectText(parts, ''), objectText(parts.toReversed(), ' ')),
    );
    await fc.assert(property, RUNS);
  });

  test.each([
    ['{"a":"\\u00c5\\/"}', '{"a":"Å/"}', true],
    ['{"a":{"x":1,"y":2}}', '{"a":{"y":2,"x":1}}', true],
    ['{"n":12345678901234567890}', '{"n":12345678901234567891}', false],
    ['{"n":1e400}', '{"n":2e400}', false],
    ['{"n":1.10}', '{"n":1.1}', false],
    ['{"n":1}', '{"n":"1"}', false],
    ['{"a":[1,2]}', '{"a":[2,1]}', false],
    ['{"a":[]}', '{"a":{}}', false],
    ['{"a":null}', '{}', false],
    ['{"__proto__":{"a":1}}', '{"__proto__":{"a":2}}', false],
  ])('%s and %s: %s', (a, b, same) => {
    expect(sameJson(a, b)).toBe(same);
  });
});

describe('stringifyJson', () => {
  test('is JSON.stringify when nothing is raw', async () => {
    await fc.assert(
      fc.property(fc.jsonValue(), (value) => stringifyJson(value) === JSON.stringify(value)),
      RUNS,
    );
  });

  test('splices raw text in unchanged', () => {
    const value = {
      at: new Date(0),
      gone: undefined,
      list: [new RawJson('{"b": 1.10,"2":"$& $1"}'), new RawJson('1E3')],
    };
    expect(stringifyJson(value)).toBe(
      '{"at":"1970-01-01T00:00:00.000Z","list":[{"b": 1.10,"2":"$& $1"},1E3]}',
    );
    expect(JSON.stringify(new RawJson('{"a": 1}'))).toBe('{"a":1}');
  });
});
