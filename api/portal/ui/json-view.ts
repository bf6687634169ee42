import { type Content, type Html, html } from './html.ts';

/** Markup and indentation make a text many times longer, so a longer one is shown as it is. */
const LONGEST_INDENTED = 64 * 1024;
const DEEPEST_INDENT = 20;
/** A string, an empty object or list, a punctuation mark, or any other run of characters. */
const TOKEN = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;

/** JSON's tokens, each with its own text and in its own place, and new whitespace between them. */
function layOut(json: string): string[] {
  let depth = 0;
  const newLine = (change: number): string => {
    depth += change;
    return `\n${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}`;
  };
  return (json.match(TOKEN) ?? []).map((token) => {
    if (token === '{' || token === '[') return token + newLine(1);
    if (token === '}' || token === ']') return newLine(-1) + token;
    return token === ',' ? token + newLine(0) : token === ':' ? ': ' : token;
  });
}

export function indentJson(json: string): string {
  return json.length > LONGEST_INDENTED ? json : layOut(json).join('');
}

function colour(token: string, index: number, tokens: string[]): Content {
  if (token.startsWith('"'))
    return html`<span class="${tokens[index + 1] === ': ' ? 'name' : 'string'}">${token}</span>`;
  return /^[\w-]/.test(token) ? html`<span class="literal">${token}</span>` : token;
}

/** It can scroll, so the keyboard must be able to reach it. HTML drops a line break right after the tag. */
export function codeBlock(content: Content): Html {
  return html`<pre class="code" tabindex="0">\n${content}</pre>`;
}

export function jsonBlock(json: string): Html {
  return codeBlock(json.length > LONGEST_INDENTED ? json : layOut(json).map(colour));
}
