import { custas } from './custas.ts';
import { defineProfile } from './profile.ts';
import { checkTimestamp, generateWhsecSecret, hmacSha256, matchSignature } from './signatures.ts';
import { template } from './template.ts';

const SECRET = /^whsec_(?:[A-Za-z\d+/]{4})+(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;

function signature(secret: string, id: string, timestamp: string, body: Uint8Array): string {
  const key = Buffer.from(secret.replace(/^whsec_/, ''), 'base64');
  return `v1,${hmacSha256(key, `${id}.${timestamp}.`, body).toString('base64')}`;
}

/** Standard Webhooks. */
export const standard = defineProfile({
  name: 'standard',
  retrySchedule: custas.retrySchedule,
  failureLimit: 20,
  overlapsSecrets: true,
  stopsAtGone: true,

  body: () => template`{"type":${['typeJson']},"timestamp":"${['occurredAt']}","data":${['data']}}`,

  identify: (body, header) => ({ id: header('webhook-id'), type: body.type, occurredAt: body.timestamp }),

  headers: () => [
    ['webhook-id', template`${['id']}`],
    ['webhook-timestamp', template`${['timestamp']}`],
    ['webhook-signature', template`${['signature']}`],
  ],

  signature: ({ body, secrets, eventId, timestamp }) =>
    secrets.map((secret) => signature(secret, eventId, String(timestamp), body)).join(' '),

  verify({ body, header, secret, now }) {
    const id = header('webhook-id');
    const timestamp = header('webhook-timestamp');
    const offered = header('webhook-signature');
    if (id === undefined || timestamp === undefined || offered === undefined) {
      return {
        ok: false,
        reason: 'The webhook-id, webhook-timestamp or webhook-signature header is missing.',
      };
    }
    const fresh = checkTimestamp(timestamp, now);
    return fresh.ok ? matchSignature(offered.split(' '), signature(secret, id, timestamp, body)) : fresh;
  },

  verifiedHeaderNames: () => ['webhook-id', 'webhook-timestamp', 'webhook-signature'],

  generateSecret: generateWhsecSecret,

  refuseSecret: (secret) =>
    SECRET.test(secret) ? undefined : 'secret must be whsec_ and then base64, with its padding.',
});
