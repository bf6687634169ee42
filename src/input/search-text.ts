import { z } from 'zod';
import { text } from './text.ts';

/** The `q` of a list. A blank one leaves nothing out. */
export const searchText = z.string().trim().pipe(text(256)).optional();

/** The letters whose cases `toLowerCase` and `toUpperCase` don't all reach from each other. */
const KIN = [
  ['σ', 'ς', 'Σ'],
  ['i', 'I', 'ı', 'İ'],
  ['ss', 'sS', 'Ss', 'SS', 'ß', 'ẞ'],
];
const LETTERS = /[sS]{2}|./gsu;

function casesOf(letter: string): string[] {
  const upper = letter.toUpperCase();
  const reached = new Set([letter, letter.toLowerCase(), upper, upper.toLowerCase()]);
  return KIN.find((kin) => kin.includes(letter)) ?? [...reached];
}

const anyOf = (patterns: string[]): string => `(?:${patterns.join('|')})`;

function hex(character: string, digits: number): string {
  return (character.codePointAt(0) as number).toString(16).padStart(digits, '0');
}

/** Characters go by their numbers, so that none means anything to the pattern. */
function literal(characters: string): string {
  return characters.replace(/./gsu, (character) => `\\U${hex(character, 8)}`);
}

/** Every way in which JSON can write each of the characters. */
function inJson(characters: string): string {
  const inAnyCase = (digits: string): string =>
    digits.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  return characters.replace(/./gsu, (character) => {
    // Without the `u` flag, a surrogate pair is two.
    const numbered = character.replace(/./gs, (unit) => `\\\\u${inAnyCase(hex(unit, 4))}`);
    const short = character === '/' ? '\\/' : JSON.stringify(character).slice(1, -1);
    const others = new Set(character === '\\' ? [short] : [short, character]);
    return anyOf([numbered, ...[...others].map(literal)]);
  });
}

function patternOf(sought: string, write: (characters: string) => string): string {
  return sought.replace(LETTERS, (letter) => anyOf(casesOf(letter).map(write)));
}

/** For PostgreSQL's `~`: the text in any letter case. Each case is spelled out, since `~*` goes by the locale. */
export function textPattern(sought: string): string {
  return patternOf(sought, literal);
}

/** The same for JSON, with its escapes read. It steps over whole ones, so `2019` is not found in `\u2019`. */
export function jsonPattern(sought: string): string {
  return String.raw`^(?:[^\\]|\\[^u]|\\u....)*${patternOf(sought, inJson)}`;
}
