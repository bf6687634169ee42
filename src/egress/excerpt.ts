import { MIMEType } from 'node:util';

const EXCERPT_LENGTH = 2_000;
/** A UTF-16 unit takes four bytes at most, so this holds the excerpt and what follows its cut. */
export const EXCERPT_BYTES = 8 * 1024;

const GRAPHEMES = new Intl.Segmenter('en', { granularity: 'grapheme' });

/** The start of a body as text that PostgreSQL can store, cut between whole characters as people see them. */
export function readExcerpt(
  body: Buffer,
  contentType?: string,
  length = EXCERPT_LENGTH,
): { text: string; isCut: boolean } {
  const text = decode(body.subarray(0, EXCERPT_BYTES), contentType).replaceAll('\0', '\uFFFD');
  if (text.length <= length) return { text, isCut: false };
  return { text: text.slice(0, GRAPHEMES.segment(text).containing(length)?.index), isCut: true };
}

export function excerptOf(body: Buffer, contentType?: string, length?: number): string {
  return readExcerpt(body, contentType, length).text;
}

/** In the charset that is declared, and in UTF-8 if none is, or none that exists. */
function decode(bytes: Buffer, contentType = 'text/plain'): string {
  try {
    return new TextDecoder(new MIMEType(contentType).params.get('charset') ?? 'utf-8').decode(bytes);
  } catch {
    return bytes.toString();
  }
}
