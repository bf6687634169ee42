import type { Refusal } from '../../../src/errors/refusal.ts';
import { capitalized } from '../../../src/input/words.ts';
import type { Field } from './field.ts';

/** What the API tells a program, and what a page says in its place. */
const PHRASES: [api: RegExp, page: string][] = [
  [/PATCH it with .*/, 'Switch it on first.'],
  [/in the test environment\. Use a test key/, 'in test mode'],
  [/ The operator adds types with .*/, ''],
  [/Send "rotateSecret": true in the same call/, 'Tick "Rotate the secret too"'],
  [/^A tenant may have/, 'You can have'],
  [
    /origin, so send headers again .*/,
    "host, so enter each header's value again, or clear its name to remove it.",
  ],
  [/filter or ignoreChangesTo/, 'filter, or its list of ignored fields,'],
  [/fields that ignoreChangesTo lists/, 'ignored fields'],
  [/must be a JSON object.*/, 'must be an object, in curly braces.'],
  [/must be a JSON Schema as an object.*/, 'must be an object, in curly braces.'],
  [/must be a string/, 'must be text'],
  [/, not (null|a string( of JSON)?)(?=\.$)/, ''],
  [/(must have at \w+ [\d,]+) items/, '$1 entries'],
  [/must be a UUID/, 'is not an ID of ours'],
  [/must not hold a NUL character .*/, "holds a character that can't be stored."],
  [/^cursor must be .*/, "This address names a page that the list doesn't have."],
];

/** For any sentence that was written for the API. */
export function plainWords(sentence: string): string {
  return PHRASES.reduce((text, [api, page]) => text.replace(api, page), sentence);
}

/** `retrySchedule` as `Retry schedule`, for where no label is at hand. */
export function labelOf(name: string): string {
  const words = name.replace(/\.|(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
  return capitalized(words)
    .replace('Oauth2', 'OAuth')
    .replace(/\b(id|url)\b/gi, (word) => word.toUpperCase());
}

/** The one place where a refusal becomes a page's message. `field` is the one that it is about. */
export function inPageWords({ message, field: path }: Refusal, field?: Field): string {
  const text = plainWords(message);
  if (!path) return text;
  const label = field?.subject ?? field?.label ?? labelOf(path);
  if (!text.startsWith(`${path} `))
    return /^[a-z]+[A-Z]\w*$/.test(path) ? text.replaceAll(path, label.replace(/^./, lowered)) : text;

  const inner = path
    .slice((field?.name ?? path).length + 1)
    .replace(/^(\d+)(\.|$)/, (_, index, more) => `entry ${Number(index) + 1}${more && "'s "}`);
  const rule = text.slice(path.length + 1);
  return `${label}${inner && `: ${inner}`} ${field?.reword?.(rule) ?? rule}`;
}

const lowered = (letter: string): string => letter.toLowerCase();
