import { invalid } from '../errors/refusal.ts';

/** Printable ASCII. A comma is what joins a repeated header, and quotes may go round the whole. */
const KEY = /^[ !#-+\--~]{1,255}$/;

/** Reads the header. An empty one is refused, as its sender counts on a protection that it wouldn't have. */
export function readIdempotencyKey(header: string | undefined): string | undefined {
  if (header === undefined) return undefined;
  const refuse = (rule: string): never => {
    throw invalid('idempotency-key', `The Idempotency-Key header ${rule}.`);
  };
  const [key, ...others] = new Set(header.split(/,\s+/).map((value) => value.replace(/^"(.*)"$/, '$1')));
  if (others.length > 0) return refuse('is given more than once, or holds a comma');
  if (!key?.trim()) return refuse('is empty');
  return KEY.test(key)
    ? key
    : refuse('must be at most 255 printable ASCII characters, with no comma or quote');
}
