import type { Endpoint, PublishedEvent } from './ledger.ts';

// What is published or posted, and what must arrive for it. Nothing here asks the product, or runs a transform.

export interface Payload {
  contentType: string;
  body: Buffer;
}

const JSON_TYPE = 'application/json';
const noteOf = (number: number): string => 'Blåbærsyltetøy '.repeat(1 + (number % 20));

export const dataOf = (number: number): object => ({ number, note: noteOf(number) });

/** Each has `seen`, which is what a transform is given of it. */
export function postedFor({ number, type }: PublishedEvent): Payload & { seen: unknown } {
  const note = noteOf(number);
  if (number % 4 === 0) {
    const seen = { type, number: String(number), note };
    const body = Buffer.from(String(new URLSearchParams(seen)));
    return { contentType: 'application/x-www-form-urlencoded', body, seen };
  }
  if (number % 4 === 1) {
    const seen = `\0ÿ${number}\r\n${note}`;
    return { contentType: 'application/octet-stream', body: Buffer.from(seen, 'latin1'), seen };
  }
  // Indented, so that it would show if it were parsed and printed again.
  const seen = { type, data: dataOf(number) };
  return { contentType: JSON_TYPE, body: Buffer.from(`${JSON.stringify(seen, null, 1)}\n`), seen };
}

/** With the time, some of a delivery's attempts send the same body, which the log stores once, and some don't. */
const NOW = 'at: Math.floor(Date.now() / 1000)';
export const TRANSFORMS = {
  ofEnvelope: `({ id, type, tenantId, data }) =>
    ({ ${NOW}, name: [tenantId, type, id].join('/'), twice: data.number * 2, loud: data.note.toUpperCase() })`,
  ofPosted: `(body) => ({ ${NOW}, posted: body })`,
};

function transformedFor(event: PublishedEvent): object {
  const { id, type, tenantId, number, sender } = event;
  if (sender) return { posted: postedFor(event).seen };
  return {
    name: `${tenantId}/${type}/${id}`,
    twice: number + number,
    loud: 'BLÅBÆRSYLTETØY '.repeat(1 + (number % 20)),
  };
}

export function isAsExpected(
  { transformed }: Endpoint,
  event: PublishedEvent,
  { contentType, body }: Payload,
): boolean {
  if (event.sender && !transformed) {
    const posted = postedFor(event);
    return contentType === posted.contentType && body.equals(posted.body);
  }
  const { id, type, tenantId, number } = event;
  const [time, rest] = transformed
    ? [/(?<=^\{)"at":\d+,/, transformedFor(event)]
    : [/"occurredAt":"[\d:.TZ-]{24}",/, { id, type, tenantId, data: dataOf(number) }];
  const text = body.toString();
  return contentType === JSON_TYPE && time.test(text) && text.replace(time, '') === JSON.stringify(rest);
}
