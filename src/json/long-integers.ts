import { endOfString } from './cut-json.ts';

/**
 * Turns each integer that a double can't hold into a string: `marker`, then its digits. The text must be
 * JSON, and the marker one that its writer can't know.
 */
export function markLongIntegers(text: string, marker: string): string {
  // 2^53 has 16 digits.
  if (!/\d{16}/.test(text)) return text;
  const tokens = /"|-?\d[\d.eE+-]*/g;
  let marked = '';
  let copied = 0;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    const [written] = token;
    if (written === '"') tokens.lastIndex = endOfString(text, token.index);
    else if (/^-?\d{16,}$/.test(written) && !Number.isSafeInteger(Number(written))) {
      marked += `${text.slice(copied, token.index)}"${marker}${written}"`;
      copied = tokens.lastIndex;
    }
  }
  return marked + text.slice(copied);
}
