const EXCERPT_LENGTH = 2_000;
/** A UTF-16 unit takes three bytes at most, so this holds the excerpt and what follows its cut. */
export const EXCERPT_BYTES = 8 * 1024;

const GRAPHEMES = new Intl.Segmenter('en', { granularity: 'grapheme' });

/** The start of a body as text that PostgreSQL can store, cut between whole characters as people see them. */
export function excerptOf(body: Buffer): string {
  const text = body.toString('utf8', 0, EXCERPT_BYTES).replaceAll('\0', '\uFFFD');
  if (text.length <= EXCERPT_LENGTH) return text;
  return text.slice(0, GRAPHEMES.segment(text).containing(EXCERPT_LENGTH)?.index);
}
