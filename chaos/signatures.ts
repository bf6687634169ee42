import { createHmac } from 'node:crypto';
import type { PublishedEvent, Sender } from './ledger.ts';

/** A wire format, written here afresh so that the product isn't checked against itself. */
interface Format {
  /** The headers for the event's id, the signed time and the signature. */
  id: string;
  time?: string;
  signature: string;
  /** The other headers that must arrive with an event. */
  others(event: PublishedEvent): Record<string, string>;
  sign(secret: string, request: { id: string; time: string; body: Buffer }): string;
}

const hmac = (key: string | Buffer, prefix: string, body: Buffer): Buffer =>
  createHmac('sha256', key).update(prefix).update(body).digest();

export const FORMATS: Record<Sender | 'custas', Format> = {
  custas: {
    id: 'custas-event-id',
    time: 'custas-timestamp',
    signature: 'custas-signature',
    others: ({ type }) => ({ 'custas-event-type': type }),
    sign: (secret, { time, body }) => `v1=${hmac(secret, `${time}.`, body).toString('hex')}`,
  },
  standard: {
    id: 'webhook-id',
    time: 'webhook-timestamp',
    signature: 'webhook-signature',
    others: () => ({}),
    sign: (secret, { id, time, body }) =>
      `v1,${hmac(Buffer.from(secret.replace('whsec_', ''), 'base64'), `${id}.${time}.`, body).toString('base64')}`,
  },
  github: {
    id: 'x-github-delivery',
    signature: 'x-hub-signature-256',
    others: ({ type, number }) => ({ 'x-github-event': type, 'x-github-hook-id': String(number) }),
    sign: (secret, { body }) => `sha256=${hmac(secret, '', body).toString('hex')}`,
  },
};
