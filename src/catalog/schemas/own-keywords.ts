// The keywords that Ajv does in quadratic time, or in binary floating point. Each keeps its place and its error.
import { _, type Ajv, type CodeKeywordDefinition, type KeywordCxt, type Name } from 'ajv';
import { decimalOf, isMultiple, roundedNumberAt, textOf } from '../../json/exact-numbers.ts';
import type { Budget } from './budget.ts';

type Code = CodeKeywordDefinition['code'];

const CHARACTERS_PER_STEP = 16;

/** Gives a keyword new code, in this Ajv alone. */
export function recode(ajv: Ajv, keyword: string, make: (original: Code) => Code): void {
  const definition = ajv.getKeyword(keyword);
  if (typeof definition === 'object' && 'code' in definition)
    definition.code = make(definition.code.bind(definition));
}

/** The name under which generated code finds `value`. */
export function inScope({ gen }: KeywordCxt, value: object): Name {
  return gen.scopeValue('keyword', { ref: value });
}

/** `onExactNumbers` is called when a keyword is compiled that reads numbers by `roundedNumberAt`. */
export function useOwnKeywords(ajv: Ajv, budget: Budget, onExactNumbers: () => void): void {
  const findRepeat = (items: unknown[]): [number, number] | undefined => {
    const seen = new Map<string, number>();
    for (const [index, item] of items.entries()) {
      const key = keyOf(item, budget, roundedNumberAt(items, index));
      const earlier = seen.get(key);
      if (earlier !== undefined) return [earlier, index];
      seen.set(key, index);
    }
    return undefined;
  };
  recode(ajv, 'uniqueItems', () => (cxt) => {
    if (!cxt.schema) return;
    onExactNumbers();
    const repeat = cxt.gen.const('repeat', _`${inScope(cxt, findRepeat)}(${cxt.data})`);
    cxt.setParams({ j: _`${repeat}[0]`, i: _`${repeat}[1]` });
    cxt.fail(repeat);
  });

  recode(ajv, 'multipleOf', () => (cxt) => {
    onExactNumbers();
    const divisor: number = cxt.schema;
    const step = decimalOf(String(divisor));
    const divides = (value: number, holder: object, key: string): boolean => {
      const rounded = roundedNumberAt(holder, key);
      if (divisor === 0 || !Number.isFinite(divisor)) return value === 0;
      budget.spend((rounded?.digits.length ?? 0) + 1);
      return isMultiple(rounded ?? decimalOf(String(value)), step);
    };
    cxt.pass(_`${inScope(cxt, divides)}(${cxt.data}, ${cxt.it.parentData}, ${cxt.it.parentDataProperty})`);
  });

  recode(ajv, 'enum', (original) => (cxt) => {
    const values: unknown[] = cxt.schema;
    // Ajv refuses it.
    if (values.length === 0) return original(cxt);
    const scalars = new Set(values.filter((value) => !isContainer(value)));
    const containers = new Set(
      values.filter(isContainer).map((value) => keyOf(value, budget, undefined, noneRounded)),
    );
    const isListed = (value: unknown): boolean =>
      isContainer(value)
        ? containers.size > 0 && containers.has(keyOf(value, budget, undefined, noneRounded))
        : scalars.has(value);
    cxt.pass(_`${inScope(cxt, isListed)}(${cxt.data})`);
  });

  // Ajv keeps the error of each item that doesn't fit, and copies them all at each `$ref`.
  recode(ajv, 'contains', (original) => (cxt) => {
    const checkItem = cxt.subschema.bind(cxt);
    cxt.subschema = (...how) => {
      const checked = checkItem(...how);
      cxt.reset();
      return checked;
    };
    original(cxt);
  });
}

/** A schema's own numbers are doubles, so what is compared with them must be too. */
const noneRounded = (): undefined => undefined;

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

/** The same text just for values that JSON Schema calls equal. */
function keyOf(
  value: unknown,
  budget: Budget,
  rounded: ReturnType<typeof roundedNumberAt>,
  roundedAt = roundedNumberAt,
): string {
  budget.spend(typeof value === 'string' ? 1 + value.length / CHARACTERS_PER_STEP : 1);
  if (typeof value === 'number') return rounded ? `=${textOf(rounded)}` : `~${value}`;
  if (!isContainer(value)) return JSON.stringify(value);
  const inner = (key: string | number): string => keyOf(value[key], budget, roundedAt(value, key), roundedAt);
  if (Array.isArray(value)) return `[${value.map((_item, index) => inner(index))}]`;
  return `{${Object.keys(value)
    .sort()
    .map((name) => `${keyOf(name, budget, undefined)}:${inner(name)}`)}}`;
}
