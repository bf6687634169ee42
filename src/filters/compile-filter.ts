import sift from 'sift';
import { type Fields, plainName, type Value } from './filter-values.ts';
import { readFilter } from './read-filter.ts';
import type { Spend, ValueTest } from './value-tests.ts';

export type Matcher = (event: Fields, spend: Spend) => boolean;

type Sift = typeof import('sift');

/**
 * sift follows the paths through objects and lists, and combines the answers. The tests of single values
 * are ours: sift's can't order a BigInt against a number, and copy a list for each member of an `$in`.
 */
export function compileFilter(text: string): Matcher {
  const { createQueryTester, $and, $not, $or } = sift as unknown as Sift;
  let spend: Spend;
  const $some = (test: ValueTest): SomeValue => new SomeValue(test, (steps) => spend(steps));
  const matches = createQueryTester<Fields, unknown>(readFilter(text) as never, {
    operations: { $and, $or, $not, $some },
  });
  return (event, spendOnEvent) => {
    spend = spendOnEvent;
    return matches(event);
  };
}

/** A sift operation that holds if any value at its path passes the test. */
class SomeValue {
  readonly propop = true;
  keep = false;
  done = false;
  readonly #test: ValueTest;
  readonly #spend: Spend;

  constructor(test: ValueTest, spend: Spend) {
    this.#test = test;
    this.#spend = spend;
  }

  reset(): void {
    this.keep = this.done = false;
  }

  /** `isAtEnd` is false where a null or a missing field cut the path short. */
  next(
    value: Value | undefined,
    name?: string | number,
    owner?: Value,
    _isRoot?: boolean,
    isAtEnd?: boolean,
  ): void {
    this.#spend(1);
    // After a list's members, sift looks for the name on the list itself.
    if (Array.isArray(owner) && typeof name === 'string' && name !== plainName(name)) return;
    // An index into text finds a character, which is no field.
    const found = isAtEnd && typeof owner !== 'string' ? value : undefined;
    this.keep = this.done = this.#test(found, this.#spend);
  }
}
