import { Mistyped } from '../../../src/errors/mistyped.ts';
import {
  readDuration,
  readGaps,
  readNumber,
  writeDuration,
  writeNumber,
} from '../../../src/input/amounts.ts';
import { parseJson } from '../../../src/json/parse-json.ts';
import { RawJson } from '../../../src/json/raw-json.ts';
import { indentJson } from '../ui/json-view.ts';

/** How one sort of value is typed. */
export interface Kind {
  /** Gets text that is trimmed and not blank. */
  read(text: string): unknown;
  write(value: unknown): string;
  /** What a blank field stands for, if that isn't "nothing". */
  blank?: unknown;
  reword?(rule: string): string;
}

export const TEXT: Kind = { read: (text) => text, write: String };

export const NUMBER: Kind = { read: readNumber, write: writeNumber };

/** The API states its limits in seconds. */
function inUnits(rule: string): string {
  return rule
    .replace(/(?<=^must be at (?:least|most) )[\d,.]+(?=\.$)/, (limit) =>
      writeDuration(Number(limit.replaceAll(',', ''))),
    )
    .replace('a whole number', 'whole seconds');
}

export const DURATION: Kind = { read: readDuration, write: writeDuration, reword: inUnits };

export const GAPS: Kind = {
  read: (text) => (/^(none|\[ *\])$/i.test(text) ? [] : readGaps(text)),
  write: (gaps: number[]) => gaps.map(writeDuration).join(', ') || 'none',
  reword: inUnits,
};

/** Kept as it was typed, so that long integers keep their digits. */
export const JSON_TEXT: Kind = {
  read: (text) => new RawJson(parseJson(Buffer.from(text)).text),
  write: ({ text }: RawJson) => text,
};

export const INDENTED_JSON: Kind = { ...JSON_TEXT, write: ({ text }: RawJson) => indentJson(text) };

const partsOf = (text: string): string[] =>
  text
    .split(/[,;\n]/)
    .map((part) => part.trim())
    .filter(Boolean);

/** A name may hold spaces. */
export const NAMES: Kind = { read: partsOf, write: (names: string[]) => names.join(', ') };

/** Mail or network addresses, also with spaces between, or as a mail program copies them: `Ann <ann@example.com>`. */
export const ADDRESSES: Kind = {
  ...NAMES,
  read: (text) =>
    partsOf(text.replace(/"[^"]*"(?=\s*<)/g, '')).flatMap((part) =>
      (part.match(/<[^<>]*>|[^\s<>]+/g) ?? [part])
        .filter((word) => !part.includes('<') || /[<@]/.test(word))
        .map((word) => word.replace(/^<?(mailto:)?|>$/gi, '')),
    ),
  blank: [],
};

/** Headers as HTTP writes them: `name: value`, one a line. */
export const HEADER_LINES: Kind = {
  read(text) {
    const lines = text.split('\n').filter((line) => line.trim());
    const headers = lines.map((line, index) => {
      const [, name, value] = /^\s*([^\s:"{]+)\s*:(.*)$/.exec(line) ?? [];
      if (!name) throw new Mistyped(`must be written as name: value, which line ${index + 1} is not.`);
      return [name, value?.trim()];
    });
    const byName = Object.fromEntries(headers);
    if (Object.keys(byName).length < headers.length) throw new Mistyped('must not have a name twice.');
    return byName;
  },
  write: (headers: Record<string, string>) =>
    Object.entries(headers)
      .map(([name, value]) => `${name}: ${value}`)
      .join('\n'),
};

/** One line, in which what a field would lose is written as in JSON: a line break, or a space at an end. */
export const ESCAPED_TEXT: Kind = {
  read: (text) => text.replace(/\\(?:[bfnrt\\]|u[\da-fA-F]{4})/g, (sequence) => JSON.parse(`"${sequence}"`)),
  write: (text: string) =>
    text
      .replace(/[\p{Cc}\\]/gu, (character) => JSON.stringify(character).slice(1, -1))
      .replace(/^ | $/g, '\\u0020'),
};
