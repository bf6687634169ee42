import { type Fields, isFields, type Value } from './filter-values.ts';

/** Counts work, and throws once there has been too much. */
export type Spend = (steps: number) => void;

/** Judges one value that a path leads to: `undefined` if the field is missing. */
export type ValueTest = (found: Value | undefined, spend: Spend) => boolean;

export type Ordered = number | bigint | string;

const ORDERINGS = {
  $gt: (found: Ordered, bound: Ordered): boolean => found > bound,
  $gte: (found: Ordered, bound: Ordered): boolean => found >= bound,
  $lt: (found: Ordered, bound: Ordered): boolean => found < bound,
  $lte: (found: Ordered, bound: Ordered): boolean => found <= bound,
};

const fieldCounts = new WeakMap<Fields, number>();

export const isPresent: ValueTest = (found) => found !== undefined;

export function isOrdered(value: Value | undefined): value is Ordered {
  return typeof value === 'number' || typeof value === 'bigint' || typeof value === 'string';
}

/** Numbers of either size compare with each other, and text with text. */
export function isOnSideOf(operator: keyof typeof ORDERINGS, bound: Ordered): ValueTest {
  const holds = ORDERINGS[operator];
  return (found) =>
    isOrdered(found) && (typeof found === 'string') === (typeof bound === 'string') && holds(found, bound);
}

/** As in MongoDB, a missing field equals null. */
export function isOneOf(wanted: Value[]): ValueTest {
  const scalars = new Set(wanted.filter((value) => !isContainer(value)));
  const containers = wanted.filter(isContainer);
  return (found = null, spend) =>
    isContainer(found) ? containers.some((value) => isSame(value, found, spend)) : scalars.has(found);
}

function isContainer(value: Value): boolean {
  return typeof value === 'object' && value !== null;
}

function isSame(wanted: Value, found: Value | undefined, spend: Spend): boolean {
  spend(1);
  if (Array.isArray(wanted)) {
    if (!Array.isArray(found) || found.length !== wanted.length) return false;
    return wanted.every((value, index) => isSame(value, found[index], spend));
  }
  if (!isFields(wanted) || !isFields(found)) return wanted === found;
  const names = Object.keys(wanted);
  spend(names.length);
  return (
    names.length === countFields(found) &&
    names.every((name) => isSame(wanted[name] as Value, found[name], spend))
  );
}

/** Once for an object, however many filters ask: it may have 100,000 fields. */
function countFields(fields: Fields): number {
  const count = fieldCounts.get(fields) ?? Object.keys(fields).length;
  fieldCounts.set(fields, count);
  return count;
}
