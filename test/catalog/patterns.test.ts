import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Budget, TooCostly } from '../../src/catalog/schemas/budget.ts';
import { Pattern } from '../../src/catalog/schemas/pattern.ts';

const CHARACTERS = [...'aab1_- \n\r\v\0\b\xa0\x85\u2028\ufeffåſ\u212aÅ٣山😀😁', '\ud83d', '\ude00'];
const ATOMS =
  String.raw`a b 1 - å 😀 . \s \S \w \W \d \D \n \0 \cJ \x61 \u00e5 \ud83d \ude00 \ud83d\ude00 \. \/
  [] [^] [ab] [^a] [a-z] [\b] [\s\d] [^\s\d] [^\S\n] [\W1] [😀] [^😀] [\ud800-\udbff] [[:alpha:\]]`.split(
    /\s+/,
  );
const UNICODE_ATOMS = String.raw`\p{L} \P{Lu} [^\p{Nd}a] \p{Script=Han} \u{1f601} [😀-😁]`.split(' ');
/** Unicode mode refuses these, or reads them otherwise. */
const LEGACY_ATOMS = String.raw`\_ \- \a \z \Q \141 \p{L} \u [\w-a] { ] a{,2}`.split(' ');

function patterns(atoms) {
  const times = fc.constantFrom('', '', '', '*', '+', '?', '*?', '{2}', '{0}', '{1,}', '{0,2}');
  return fc.letrec((tie) => ({
    atom: fc.oneof(
      { maxDepth: 2, withCrossShrink: true },
      { weight: 3, arbitrary: fc.constantFrom(...atoms) },
      fc.tuple(fc.constantFrom('(', '(?:'), tie('pattern')).map(([open, inner]) => `${open}${inner})`),
    ),
    term: fc.oneof(
      { weight: 3, arbitrary: fc.tuple(tie('atom'), times).map((parts) => parts.join('')) },
      fc.constantFrom('^', '$', '\\b', '\\B', '|'),
    ),
    pattern: fc.array(tie('term'), { maxLength: 3 }).map((terms) => terms.join('')),
  })).pattern;
}

/** Throws `TooCostly` unless the linear engine gives the verdict. */
function linearTest(source) {
  const budget = new Budget();
  const pattern = new Pattern(source, budget);
  return (text) => budget.within(1000, () => pattern.test(text));
}

test.each([
  ['in Unicode mode', UNICODE_ATOMS, '', 'u'],
  ['outside it', LEGACY_ATOMS, '\\_{0}', ''],
])("the linear engine gives RegExp's verdicts %s", (_, atoms, start, flags) => {
  const texts = fc.array(fc.string({ unit: fc.constantFrom(...CHARACTERS), maxLength: 4 }), {
    minLength: 10,
  });
  const check = (inner, texts) => {
    for (const source of [`${start}${inner}`, `${start}^(?:${inner})$`]) {
      // Left to search by itself, V8 also tries `\B` inside a surrogate pair, which ECMAScript doesn't.
      const [native, linear] = [new RegExp(`^[^]*?(?:${source})`, flags), linearTest(source)];
      for (const text of texts)
        if (linear(text) !== native.test(text)) expect.fail(JSON.stringify([source, text]));
    }
  };
  const examples = [...ATOMS, ...atoms].map((atom) => [atom, CHARACTERS]);
  return fc.assert(fc.property(patterns([...ATOMS, ...atoms]), texts, check), {
    seed: 1,
    numRuns: 600,
    examples,
  });
});

test.each(['\\s', '.'])('%s has the same characters as in RegExp', (set) => {
  const all = Array.from({ length: 0xd800 }, (_, code) => String.fromCharCode(code)).concat(
    '\ufeff',
    '\uffff',
  );
  const native = new RegExp(set, 'u');
  const [inside, outside] = [true, false].map((is) => all.filter((one) => native.test(one) === is).join(''));
  expect(new Pattern(`^${set}*$`, new Budget()).test(inside)).toBe(true);
  expect(new Pattern(set, new Budget()).test(outside)).toBe(false);
});

test.each(['(?=a)', '(?<!b)a', '(a)\\1', '(?<x>a)\\k<x>', '(?i:A)', '^a{2,1001}$'])(
  '%s is left to RegExp, where there is no limit',
  (source) => {
    expect(() => linearTest(source)('aa')).toThrow(TooCostly);
    expect(['aa', 'b'].map((text) => new Pattern(source, new Budget()).test(text))).toEqual([true, false]);
  },
);
