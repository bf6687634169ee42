// JSON as sift may see it. sift reads `value[name]`, which would also find `length`, `constructor` and
// `__proto__`. So names gain a prefix that no built-in property has, in the event and the filter alike.
import { randomUUID } from 'node:crypto';
import { markLongIntegers } from '../json/long-integers.ts';

export type Value = null | boolean | number | bigint | string | Value[] | Fields;
export interface Fields {
  [safeName: string]: Value;
}

const PREFIX = ':';
/** Reading a BigInt takes more than linear time, so one beyond a double's range stays Infinity. */
const isInRange = (digits: string): boolean => Number.isFinite(Number(digits));

/** Digits stay as they are, so that they can index a list. */
export function safeName(name: string): string {
  return /^\d+$/.test(name) ? name : PREFIX + name;
}

export function plainName(name: string): string {
  return name.startsWith(PREFIX) ? name.slice(PREFIX.length) : name;
}

export function isFields(value: Value | undefined): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Every integer past 2^53 is a BigInt and every other number a double, so equal numbers are `===`. */
export function parseValue(text: string): Value {
  const marker = randomUUID();
  const convert = (value: Value): Value => {
    if (typeof value === 'string' && value.startsWith(marker)) {
      const digits = value.slice(marker.length);
      return isInRange(digits) ? BigInt(digits) : Number(digits);
    }
    if (Number.isInteger(value) && !Number.isSafeInteger(value)) return BigInt(value as number);
    if (Array.isArray(value)) return value.map(convert);
    if (!isFields(value)) return value;
    const fields: Fields = {};
    for (const name in value) fields[safeName(name)] = convert(value[name] as Value);
    return fields;
  };
  return convert(JSON.parse(markLongIntegers(text, marker)));
}
