import { isDeepStrictEqual } from 'node:util';

/** The longest URL fits whole. */
const MOST_CHARACTERS = 2000;
/** How much of a long text is kept ahead of its first difference. */
const LEAD_CHARACTERS = 200;

export interface Change {
  before: unknown;
  after: unknown;
}
export type Changes = Record<string, Change>;

/** Null and undefined are the same here. */
export type Fields = Record<string, unknown>;

const SECRET = Symbol('secret');
const mask = (): string => '[hidden]';

/** A value that counts when fields are compared, and is never written. */
export function hidden(secret: string | null | undefined): object | null {
  return secret === null || secret === undefined ? null : { [SECRET]: secret, toJSON: mask };
}

/** The fields that differ. For a creation `before` is `{}`, and for a deletion `after` is. */
export function changesBetween(before: Fields, after: Fields): Changes {
  return Object.fromEntries(
    Object.keys({ ...before, ...after })
      .map((name) => [name, { before: before[name] ?? null, after: after[name] ?? null }] as const)
      .filter(([, change]) => !isDeepStrictEqual(change.before, change.after)),
  );
}

/** For a new thing's fields, or for what an action was asked with. */
export function given(fields: Fields): Changes {
  return changesBetween({}, fields);
}

/** As JSON. Of a long value it keeps the part that differs, and says `cut`. */
export function writeChanges(changes: Changes): string {
  return JSON.stringify(
    Object.fromEntries(Object.entries(changes).map(([name, change]) => [name, shortened(change)])),
  );
}

const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

function shortened({ before, after }: Change): Change & { cut?: true } {
  if ([before, after].every((value) => textOf(value).length <= MOST_CHARACTERS)) return { before, after };
  return { before: partOf(before, after), after: partOf(after, before), cut: true };
}

function partOf(value: unknown, other: unknown): unknown {
  if (value === null) return null;
  if (Array.isArray(value)) return itemsNotIn(value, Array.isArray(other) ? other : []);
  return fromFirstDifference(textOf(value), other === null ? '' : textOf(other));
}

function itemsNotIn(items: unknown[], others: unknown[]): unknown[] {
  const shared = new Set(others);
  let characters = 0;
  return items.filter((item) => {
    if (shared.has(item)) return false;
    characters += JSON.stringify(item).length + 1;
    return characters <= MOST_CHARACTERS;
  });
}

function fromFirstDifference(text: string, other: string): string {
  let same = 0;
  while (same < text.length && text[same] === other[same]) same++;
  const start = Math.max(0, same - LEAD_CHARACTERS);
  const end = start + MOST_CHARACTERS;
  // Either end may fall inside a surrogate pair.
  const part = text.slice(start, end).replace(/\p{Surrogate}/gu, '');
  return `${start > 0 ? '…' : ''}${part}${end < text.length ? '…' : ''}`;
}
