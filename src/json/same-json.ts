import { isDeepStrictEqual } from 'node:util';

/** Equal but for spacing, key order and string escapes. Numbers count as written, as receivers get them. */
export function sameJson(a: string, b: string): boolean {
  return a === b || isDeepStrictEqual(JSON.parse(a, keepDigits), JSON.parse(b, keepDigits));
}

/** A number becomes its own text, and a string gains a quote so that the two can't be confused. */
function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  if (typeof value === 'number') return context?.source;
  return typeof value === 'string' ? `"${value}` : value;
}
