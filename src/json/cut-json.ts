// Cuts values out of JSON text without rewriting them. The text must be one that JSON.parse accepts.

import { invalid } from '../errors/refusal.ts';
import { shownName } from '../input/names.ts';

const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

/** Following a path takes stack for each level. */
const DEEPEST_FOLLOWED = 200;

/** Is raised to the depth of the deepest value that is passed, which saves a second pass. */
interface Reached {
  depth: number;
}

/** An object's members: each decoded name, with the exact text of its value. Only `keepLast` lets a name repeat. */
export function membersOf(
  text: string,
  { keepLast, reached }: { keepLast?: boolean; reached?: Reached } = {},
): Map<string, string> {
  const members = new Map<string, string>();
  let at = nextToken(text, nextToken(text, 0) + 1);
  while (text.charCodeAt(at) === QUOTE) {
    const nameEnd = endOfString(text, at);
    const name = nameAt(text, at, nameEnd);
    if (!keepLast && members.has(name)) throw invalid(shownName(name), `${shownName(name)} is given twice.`);
    const start = nextToken(text, nextToken(text, nameEnd) + 1);
    const end = endOfValue(text, start, reached);
    members.set(name, text.slice(start, end));
    at = nextToken(text, nextToken(text, end) + 1);
  }
  return members;
}

/** The exact text of each element of a list. */
export function elementsOf(text: string): string[] {
  const elements: string[] = [];
  let at = nextToken(text, nextToken(text, 0) + 1);
  while (at < text.length && text.charCodeAt(at) !== CLOSE_LIST) {
    const end = endOfValue(text, at);
    elements.push(text.slice(at, end));
    at = nextToken(text, nextToken(text, end) + 1);
  }
  return elements;
}

export const isIndex = (step = ''): boolean => /^\d+$/.test(step);

/**
 * The exact text of each value at a path, found in one pass. The path goes through every element of a list, unless
 * its step there is an index. Of a name that is given twice the last one counts.
 */
export function cutAtPath(text: string, steps: string[]): { values: string[]; isInList: boolean } {
  const values: string[] = [];
  let isInList = false;
  const afterComma = (end: number): number => {
    const at = nextToken(text, end);
    return text.charCodeAt(at) === COMMA ? nextToken(text, at + 1) : at;
  };

  function visitList(start: number, step: number, depth: number): number {
    isInList = true;
    const wanted = isIndex(steps[step]) ? Number(steps[step]) : undefined;
    let at = nextToken(text, start + 1);
    for (let index = 0; text.charCodeAt(at) !== CLOSE_LIST; index++) {
      if (wanted === undefined) at = afterComma(visit(at, step, depth));
      else at = afterComma(index === wanted ? visit(at, step + 1, depth) : endOfValue(text, at));
    }
    return at + 1;
  }

  function visitObject(start: number, step: number, depth: number): number {
    const before = values.length;
    let at = nextToken(text, start + 1);
    while (text.charCodeAt(at) === QUOTE) {
      const nameEnd = endOfString(text, at);
      const valueStart = nextToken(text, nextToken(text, nameEnd) + 1);
      const isWanted = nameAt(text, at, nameEnd) === steps[step];
      if (isWanted) values.length = before;
      at = afterComma(isWanted ? visit(valueStart, step + 1, depth) : endOfValue(text, valueStart));
    }
    return at + 1;
  }

  /** Returns where the value ends. */
  function visit(start: number, step: number, depth: number): number {
    const code = text.charCodeAt(start);
    if (code === OPEN_LIST && depth < DEEPEST_FOLLOWED) return visitList(start, step, depth + 1);
    if (code === OPEN_OBJECT && step < steps.length) return visitObject(start, step, depth + 1);
    const end = endOfValue(text, start);
    if (step === steps.length) values.push(text.slice(start, end));
    return end;
  }

  visit(nextToken(text, 0), 0, 0);
  return { values, isInList };
}

/** The same tokens, with no space between them. */
export function compactJson(text: string): string {
  return text.replace(/("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g, '$1');
}

/** How deeply objects and lists nest: 0 for a scalar, 1 for `{}`. It ends on any text, JSON or not. */
export function depthOf(text: string): number {
  let depth = 0;
  let deepest = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at) - 1;
    else if (code === OPEN_OBJECT || code === OPEN_LIST) deepest = Math.max(deepest, ++depth);
    else if (code === CLOSE_OBJECT || code === CLOSE_LIST) depth--;
  }
  return deepest;
}

/** No fewer than the names of all its objects, and more only if a string holds a colon after a quote. */
export function mostNamesIn(text: string): number {
  let names = 0;
  for (let colon = text.indexOf(':'); colon !== -1; colon = text.indexOf(':', colon + 1)) {
    let before = colon - 1;
    while (text.charCodeAt(before) <= SPACE) before--;
    if (text.charCodeAt(before) === QUOTE) names++;
  }
  return names;
}

/** The path to the first name that an object has twice, at any depth, however each is escaped. */
export function repeatedNameIn(text: string): string[] | undefined {
  // For each object or list that is open: the name or index that is being read, and an object's names so far.
  const open: { step: string | number; names?: Set<string> }[] = [];
  let inner = open.at(-1);
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      const end = endOfString(text, at);
      if (inner?.names && text.charCodeAt(nextToken(text, end)) === COLON) {
        inner.step = nameAt(text, at, end);
        if (inner.names.has(inner.step)) return open.map(({ step }) => String(step));
        inner.names.add(inner.step);
      }
      at = end - 1;
    } else if (code === OPEN_OBJECT || code === OPEN_LIST) {
      inner = code === OPEN_OBJECT ? { step: '', names: new Set() } : { step: 0 };
      open.push(inner);
    } else if (code === CLOSE_OBJECT || code === CLOSE_LIST) {
      open.pop();
      inner = open.at(-1);
    } else if (code === COMMA && typeof inner?.step === 'number') inner.step++;
  }
  return undefined;
}

/** The index after the quote that closes the string opened at `start`. */
export function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(quote - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

function nameAt(text: string, start: number, end: number): string {
  const written = text.slice(start + 1, end - 1);
  return written.includes('\\') ? JSON.parse(`"${written}"`) : written;
}

function nextToken(text: string, from: number): number {
  let at = from;
  while (at < text.length && text.charCodeAt(at) <= SPACE) at++;
  return at;
}

/** A value ends at the first space, comma or closing bracket that is not inside it. */
function endOfValue(text: string, start: number, reached: Reached = { depth: 0 }): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at) - 1;
    else if (code === OPEN_OBJECT || code === OPEN_LIST) reached.depth = Math.max(reached.depth, ++depth);
    else if (code === CLOSE_OBJECT || code === CLOSE_LIST) {
      if (depth-- === 0) return at;
    } else if (depth === 0 && (code === COMMA || code <= SPACE)) return at;
  }
  return text.length;
}
