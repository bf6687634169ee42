import type { Profile } from './profile.ts';
import { checkTimestamp, generateWhsecSecret, hmacSha256, matchSignature } from './signatures.ts';

function signature(secret: string, timestamp: string, body: Uint8Array): string {
  return `v1=${hmacSha256(secret, `${timestamp}.`, body).toString('hex')}`;
}

export const custas: Profile = {
  name: 'custas',
  // 10 s, 1 min, 5 min, 15 min, 1 h, 3 h, 6 h, 12 h: nine attempts over 22 h 21 min.
  retrySchedule: [10, 60, 300, 900, 3600, 10_800, 21_600, 43_200],
  failureLimit: 20,

  envelope({ id, type, occurredAt, tenantId, data }) {
    const head = JSON.stringify({ id, type, occurredAt, tenantId });
    return `${head.slice(0, -1)},"data":${data}}`;
  },

  identify: ({ id, type, occurredAt }) => ({ id, type, occurredAt }),

  sign({ body, secrets, eventId, eventType, deliveryId, attempt, timestamp, brand }) {
    return {
      'user-agent': `${brand}-webhooks/1`,
      [`${brand}-event-id`]: eventId,
      [`${brand}-event-type`]: eventType,
      [`${brand}-delivery-id`]: `${deliveryId}:${attempt}`,
      [`${brand}-timestamp`]: String(timestamp),
      [`${brand}-signature`]: signature(secrets[0], String(timestamp), body),
    };
  },

  verify({ body, header, secret, now, brand }) {
    const offered = header(`${brand}-signature`);
    const timestamp = header(`${brand}-timestamp`);
    if (offered === undefined || timestamp === undefined) {
      return { ok: false, reason: `The ${brand}-signature or ${brand}-timestamp header is missing.` };
    }
    const fresh = checkTimestamp(timestamp, now);
    return fresh.ok ? matchSignature([offered], signature(secret, timestamp, body)) : fresh;
  },

  headerNames(brand) {
    const branded = ['event-id', 'event-type', 'delivery-id', 'timestamp', 'signature'];
    return ['user-agent', ...branded.map((name) => `${brand}-${name}`)];
  },

  verifiedHeaderNames: (brand) => [`${brand}-signature`, `${brand}-timestamp`],

  generateSecret: generateWhsecSecret,
};
