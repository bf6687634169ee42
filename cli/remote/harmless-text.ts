/** Controls, which a terminal obeys, and the marks that reorder or break a line. */
const OBEYED = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** One line that shows as it reads, whoever wrote it. */
export function harmless(text: string): string {
  return text.replace(/[\t\r\n]+/g, ' ').replace(OBEYED, escaped);
}

/**
 * JSON text on one line. In JSON a line break can only stand between tokens, and the other obeyed characters
 * only in strings, where an escape means the same. Those are escaped for a terminal alone.
 */
export function jsonLine(text: string, forTerminal: boolean): string {
  return forTerminal ? harmless(text) : text.replace(/[\r\n]/g, ' ');
}
