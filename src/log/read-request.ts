import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import type { TenantRef } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { checksumOf, type RequestTemplate } from '../engine/engine.ts';
import { conflict, notFound, Refusal } from '../errors/refusal.ts';
import { type BodyFacts, bodyValues, fill, headerValues } from '../profiles/template.ts';
import { keptValues, readForwarding } from '../senders/forwarding.ts';
import { withBodyHash } from '../senders/twilio.ts';
import { REQUEST_STATE, type RequestState } from './delivery-entities.ts';

export const attemptId = z.string().regex(/^\d{1,15}$/);

export const requestView = z.object({
  url: z.string(),
  headers: z
    .record(z.string(), z.string())
    .describe('The value of a signature, of a token and of every custom header is `[masked]`.'),
  body: z.string().nullable().describe('Null if the bytes are not UTF-8.'),
  bodyBase64: z.string().optional().describe('There only if the bytes are not UTF-8.'),
});

export interface SentRequest {
  url: string;
  headers: Record<string, string>;
  body: Buffer;
}

/** Why an attempt has no request to show. */
export const WHY_NO_REQUEST: Record<Exclude<RequestState, 'kept'>, string> = {
  none: 'No request went to the receiver here, because the transform or the token request failed.',
  erased: "This attempt's request was erased with its event.",
  not_kept: 'This attempt was made before requests were kept, so what it sent is not known.',
};

export interface StoredRequest extends Omit<BodyFacts, 'occurredAt'> {
  state: RequestState;
  erased: boolean;
  template: RequestTemplate;
  transformed: Buffer | null;
  originalBytes: Buffer | null;
  forwarding: string | null;
  checksum: number;
  deliveryId: string;
  number: number;
  startedAt: number;
  occurredAt: number;
}

/** A `StoredRequest`, from the attempt `a`, its delivery `d` and its event `e`. */
export const STORED_REQUEST = `
  ${REQUEST_STATE} as state, e.erased_at is not null as erased, a.body_checksum as checksum, d.id as "deliveryId", a.number,
    round(date_part('epoch', a.started_at) * 1000) as "startedAt",
    (select template from request_templates where endpoint_key = a.endpoint_key and digest = a.template_digest),
    (select transformed_body from attempts where delivery_id = d.id and key = coalesce(a.same_body_as, a.key)) as transformed,
    e.id, e.type, round(date_part('epoch', e.occurred_at) * 1000) as "occurredAt", e.data, e.changes, e.client, e.original,
    e.original_bytes as "originalBytes", e.forwarding`;

// One statement, so that an erasure or a purge is seen whole or not at all.
const READ = `
  select ${STORED_REQUEST}
  from deliveries d,
    lateral (select * from attempts where delivery_id = d.id and key = $3 limit 1) a,
    lateral (select * from events where key = d.event_key limit 1) e
  where d.id = $2 and d.tenant_key + 0 = $1`;

export async function readRequest(
  db: Session,
  tenant: TenantRef,
  deliveryId: string,
  attemptKey: number,
): Promise<SentRequest> {
  const [row] = await db.sql<StoredRequest>(READ, [tenant.key, deliveryId, attemptKey]);
  if (!row) throw notFound('attempt');
  return rebuildRequest(row);
}

/** What an attempt sent. It is put together from what was stored then, and asks no endpoint, profile or setting. */
export function rebuildRequest(row: StoredRequest): SentRequest {
  if (row.state === 'none') throw conflict('no_request', WHY_NO_REQUEST.none);
  // An older release erases the event, and leaves the attempt as it is.
  const state = row.erased ? 'erased' : row.state;
  if (state !== 'kept') throw new Refusal('gone', WHY_NO_REQUEST[state]);

  const { template } = row;
  const body = template.body
    ? (row.originalBytes ??
      Buffer.from(fill(template.body, bodyValues({ ...row, occurredAt: new Date(row.occurredAt) }))))
    : row.transformed;
  if (!body || checksumOf(body) !== row.checksum)
    throw new Refusal(
      'gone',
      'What is stored of this event has changed since, so what was sent is not known.',
    );
  const values = headerValues({
    body,
    eventId: row.id,
    eventType: row.type,
    deliveryId: row.deliveryId,
    attempt: row.number,
    startedAt: new Date(row.startedAt),
  });
  Object.assign(values, keptValues(readForwarding(row.forwarding)));
  const headers = Object.entries(template.headers).map(([name, parts]) => [name, fill(parts, values)]);
  const { url, hashParameter } = template;
  return {
    url: hashParameter ? withBodyHash(url, hashParameter, body) : url,
    headers: Object.fromEntries(headers),
    body,
  };
}

export function showRequest({ url, headers, body }: SentRequest): z.output<typeof requestView> {
  if (isUtf8(body)) return { url, headers, body: body.toString() };
  return { url, headers, body: null, bodyBase64: body.toString('base64') };
}
