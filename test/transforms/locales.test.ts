import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Sandbox } from '../../src/transforms/sandbox.ts';

const sandbox = new Sandbox();
afterAll(() => sandbox.close());

const AT = 'new Date("2026-01-31T20:30:05Z")';
const sourceOf = (expression) => `() => ${expression}`;

/** Runs each expression in a new process: in its sandbox, and in Node itself. */
async function evaluateUnder(env, expressions) {
  const script = `
    import { Sandbox } from './src/transforms/sandbox.ts';
    const sandbox = new Sandbox();
    const results = [];
    for (const source of JSON.parse(process.argv[1])) {
      const { body, error } = await sandbox.run(source, '{}', 1);
      results.push({ sandbox: error ?? JSON.parse(body), node: eval(source)() });
    }
    await sandbox.close();
    console.log(JSON.stringify(results));`;
  const args = ['--input-type=module', '-e', script, JSON.stringify(expressions.map(sourceOf))];
  const options = { env: { NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE, ...env } };
  return JSON.parse((await promisify(execFile)(process.execPath, args, options)).stdout);
}

const EXPRESSIONS = [
  `${AT}.toLocaleString("sv-SE", { timeZone: "Asia/Tokyo" })`,
  ...['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString'].flatMap((name) =>
    [
      '',
      '"zz"',
      '[]',
      '["zz", "ja-JP-u-ca-japanese"]',
      '"de", { month: "long" }',
      '"en-GB", { hour: "2-digit", timeZone: undefined }',
      '"en", { timeZoneName: "short", era: "short", hour12: false }',
    ].map((args) => `${AT}.${name}(${args})`),
  ),
  `${AT}.toLocaleString("fr", { dateStyle: "full" })`,
  `${AT}.toLocaleTimeString("fr", { timeStyle: "long", timeZone: "America/Lima" })`,
  'new Date(NaN).toLocaleDateString("sv")',
  '[1234567.891, -0, NaN, -Infinity, 1e21].map((number) => number.toLocaleString())',
  '(1234.5).toLocaleString("de-DE", { style: "currency", currency: "EUR" })',
  '12345678901234567891n.toLocaleString("en-IN")',
  `[1234.5, null, [${AT}, "a"], 5000n].toLocaleString("de")`,
  'new Float64Array([1234.5, 2]).toLocaleString("sv")',
  '["z", "ä", "A", "a", "Z", "ı", "I", "ç", ""].sort((a, b) => a.localeCompare(b))',
  '["ä".localeCompare("z", "sv"), "a10".localeCompare("a9", undefined, { numeric: true })]',
  '["a".localeCompare("Á", "en", { sensitivity: "base" }), "1".localeCompare(1), "u".localeCompare()]',
  '["iI".toLocaleUpperCase(), "iI".toLocaleLowerCase(), "i".toLocaleUpperCase([])]',
  '["i\\0\\ud83d".toLocaleUpperCase("tr"), "I".toLocaleLowerCase(["tr"])]',
  '"Å".repeat(20000).toLocaleLowerCase().slice(-2)',
  `["Hours", "Minutes", "Date", "Day", "Month", "TimezoneOffset"].map((part) => ${AT}["get" + part]())`,
  '[new Date(2026, 6, 1, 2), new Date(1850, 0), new Date("2026-03-08T02:30"), Date.parse("Jan 31 2026 10:00")]',
  `[${AT}.setHours(1), ${AT}.setDate(1), ${AT}.setFullYear(2020, 6)]`,
  `[${AT}.toString().slice(0, 33), ${AT}.toDateString(), ${AT}.toTimeString().slice(0, 17)]`,
];

let standard;
beforeAll(async () => {
  standard = await evaluateUnder({ TZ: 'UTC', LANG: 'en_US.UTF-8' }, EXPRESSIONS);
});

test.each([
  { TZ: 'Asia/Kathmandu', LANG: 'tr_TR.UTF-8' },
  { TZ: 'America/St_Johns', LC_ALL: 'sv_SE.UTF-8' },
])('under %j, a transform gets what Node gives in UTC and en-US', async (env) => {
  const telling = [`${AT}.getHours()`, '(0.5).toLocaleString()'];
  const [hour, number, ...elsewhere] = await evaluateUnder(env, [...telling, ...EXPRESSIONS]);
  const table = (results, side) =>
    Object.fromEntries(EXPRESSIONS.map((text, at) => [text, results[at][side]]));
  expect(table(elsewhere, 'sandbox')).toEqual(table(standard, 'node'));
  expect(elsewhere[0].sandbox).toBe('2026-02-01 05:30:05');

  expect([hour.sandbox, number.sandbox]).toEqual([20, '0.5']);
  // The process did take up the zone and the language.
  expect(hour.node).not.toBe(20);
  expect(number.node).toBe('0,5');
});

describe('localeCompare orders ASCII as Intl does', () => {
  const { compare } = new Intl.Collator('en-US');
  const expectSorted = async (texts) => {
    const result = await sandbox.run(
      '(all) => all.sort((a, b) => a.localeCompare(b))',
      JSON.stringify(texts),
      1,
    );
    expect(result).toEqual({ ok: true, body: JSON.stringify(texts.toSorted(compare)) });
  };

  test('each character', () =>
    expectSorted(Array.from({ length: 128 }, (_, code) => String.fromCharCode(code))));

  test('in any mixture', async () => {
    const text = fc.oneof(fc.string(), fc.string({ unit: fc.constantFrom(...'aAb1 _-:é\t'), maxLength: 4 }));
    await fc.assert(fc.asyncProperty(fc.array(text, { maxLength: 30, size: 'max' }), expectSorted), {
      seed: 3,
    });
  });
});

test.each([
  [
    `${AT}.toLocaleString("sv", { timeZone: "Mars/Olympus" })`,
    /RangeError: toLocaleString: .*Mars.* \(line 1\)/,
  ],
  [`${AT}.toLocaleDateString("sv_SE")`, /RangeError: toLocaleDateString: /],
  [`${AT}.toLocaleTimeString("sv", { dateStyle: "long" })`, /TypeError: toLocaleTimeString: .*dateStyle/],
  [`${AT}.toLocaleDateString({ timeZone: "Asia/Tokyo" })`, /toLocaleDateString: A locale must be text/],
  [`${AT}.toLocaleString("sv", "Asia/Tokyo")`, /toLocaleString: The options must be an object/],
  ['(1).toLocaleString("en", { style: "currency" })', /TypeError: toLocaleString: Currency code/],
  ['(1).toLocaleString("en", { style: {} })', /toLocaleString: The options must be an object of/],
  ['(1).toLocaleString(Array(500).fill("en"))', /toLocaleString: The locales and options are too long/],
  ['"é".repeat(2000).localeCompare("e")', /localeCompare: It takes at most 2,000/],
  ['"i".repeat(10001).toLocaleUpperCase("tr")', /toLocaleUpperCase: It takes at most 10,000/],
  [
    '{ Array.prototype.toJSON = () => undefined; return (1).toLocaleString(); }',
    /TypeError: toLocaleString: /,
  ],
  ['{ Array.prototype.toJSON = () => ["constructor"]; return (1).toLocaleString(); }', /no such call/],
  ['{ for (let n = 0; ; n++) try { n.toLocaleString("en-x-" + n); } catch {} }', /more than 50 ms/],
  ['new Intl.DateTimeFormat("sv").format(0)', /'Intl' is not defined/],
])('%s fails alone, and says why', async (expression, reason) => {
  expect(await sandbox.run(sourceOf(expression), '{}', 1)).toEqual({
    ok: false,
    error: expect.stringMatching(reason),
  });
  expect(await sandbox.run('() => (1e3).toLocaleString()', '{}', 1)).toEqual({ ok: true, body: '"1,000"' });
});

test('no run is lost when a thread is replaced for holding too many formatters', async () => {
  const source =
    '(run) => Array.from({ length: 20 }, (_, n) => (1e3).toLocaleString("de-x-" + run + "-" + n))[19]';
  for (let run = 0; run < 120; run++)
    expect(await sandbox.run(source, String(run), 1)).toEqual({ ok: true, body: '"1.000"' });
});
