import { count } from '../../../src/input/words.ts';
import type { Visit } from '../page.ts';
import { type Content, type Html, html, withQuery } from './html.ts';

/** Markup and indentation make a text many times longer, and a browser takes seconds to lay out a megabyte. */
const LONGEST_WHOLE = 64 * 1024;
const START_SHOWN = 16 * 1024;
const DEEPEST_INDENT = 20;
/** A string, which may be cut short, an empty object or list, a punctuation mark, or any other run of characters. */
const TOKEN = /"(?:[^"\\]|\\.?)*"?|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;

/** JSON's tokens, each with its own text and in its own place, and new whitespace between them. */
function layOut(json: string): string[] {
  let depth = 0;
  const newLine = (change: number): string => {
    depth = Math.max(0, depth + change);
    return `\n${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}`;
  };
  return (json.match(TOKEN) ?? []).map((token) => {
    if (token === '{' || token === '[') return token + newLine(1);
    if (token === '}' || token === ']') return newLine(-1) + token;
    return token === ',' ? token + newLine(0) : token === ':' ? ': ' : token;
  });
}

export function indentJson(json: string): string {
  return json.length > LONGEST_WHOLE ? json : layOut(json).join('');
}

function colour(token: string, index: number, tokens: string[]): Content {
  if (token.startsWith('"'))
    return html`<span class="${tokens[index + 1] === ': ' ? 'name' : 'string'}">${token}</span>`;
  return /^[\w-]/.test(token) ? html`<span class="literal">${token}</span>` : token;
}

/** For a text that is known to be short. It can scroll, so the keyboard must be able to reach it. */
export function codeBlock(content: Content): Html {
  // HTML drops a line break right after the tag.
  return html`<pre class="code" tabindex="0">\n${content}</pre>`;
}

/** A text of any length, of which a long one shows only its start, and says so. */
export function startOf(text: string, more?: Content, dress = (shown: string): Content => shown): Content {
  if (text.length <= LONGEST_WHOLE) return codeBlock(dress(text));
  const start = text.slice(0, START_SHOWN).replace(/\p{Surrogate}$/u, '');
  const size = count(Math.round(Buffer.byteLength(text) / 1024));
  return [
    codeBlock(dress(start)),
    html`<p class="card-note">This is only the start of ${size} KiB. ${more}</p>`,
  ];
}

/** The page itself serves the whole text, so a download needs no route and no access rule of its own. */
function offer({ http, path, form, downloads }: Visit, name: string, text: string): Html {
  downloads.set(name, text);
  const href = withQuery(path, { ...http.req.query(), download: name });
  return form.submitted
    ? html`<button class="button small" formaction="${href}">Download all of it</button>`
    : html`<a href="${href}">Download all of it</a>`;
}

/** A user's text, whole or as its start and a download. `name` is the file's, and tells it from others on the page. */
export function textBlock(visit: Visit, name: string, text: string): Content {
  return startOf(text, offer(visit, name, text));
}

/** The same for JSON, which is indented and coloured. */
export function jsonBlock(visit: Visit, name: string, json: string): Content {
  return startOf(json, offer(visit, name, json), (shown) => layOut(shown).map(colour));
}
