import { endOfString } from './cut-json.ts';

/** Says why and where JSON.parse refused `text`. Its own message can quote the text, secrets and all. */
export function describeSyntaxError({ message }: SyntaxError, text: string): string {
  if (text.trim() === '') return 'The JSON is empty.';
  const placed = /^([^"]+?)(?: in JSON)? at position (\d+)[^"]*$/.exec(message);
  const position = placed ? Number(placed[2]) : missingValueAt(text);
  if (position >= text.length) {
    return `The JSON ends too early, at ${lineAndColumn(text, position)}: a closing quote or bracket is missing.`;
  }
  const cause =
    commonSlip(text, position) ??
    placed?.[1]?.toLowerCase().replace('json', 'the JSON') ??
    'expected a value (text in double quotes, a number, an object, a list, true, false or null)';
  return `The JSON is not valid at ${lineAndColumn(text, position)}: ${cause}.`;
}

function commonSlip(text: string, position: number): string | undefined {
  const found = text.charAt(position);
  if (text.startsWith('//', position) || text.startsWith('/*', position)) return 'comments are not allowed';
  const followsComma = text.slice(0, position).trimEnd().endsWith(',');
  return followsComma && ']}'.includes(found) ? 'a comma must not come before a closing bracket' : undefined;
}

/** JSON.parse gives no position when something else stands where a value should. All before it is valid. */
function missingValueAt(text: string): number {
  const tokens = /[ \t\r\n]*([[\]{},:"]|-?\d[\d.eE+-]*|true|false|null|)/y;
  for (let previous = ','; ; ) {
    const token = tokens.exec(text)?.[1] ?? '';
    const start = tokens.lastIndex - token.length;
    const needsValue = previous === ',' || previous === ':' || (previous === '[' && token !== ']');
    if (token === '' || (needsValue && ',:]}'.includes(token))) return start;
    if (token === '"') tokens.lastIndex = endOfString(text, start);
    previous = token;
  }
}

function lineAndColumn(text: string, position: number): string {
  let line = 1;
  let lineStart = 0;
  for (let at = text.indexOf('\n'); at !== -1 && at < position; at = text.indexOf('\n', at + 1)) {
    line++;
    lineStart = at + 1;
  }
  return `line ${line}, column ${position - lineStart + 1}`;
}
