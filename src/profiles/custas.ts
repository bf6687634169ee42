import { defineProfile } from './profile.ts';
import { checkTimestamp, generateWhsecSecret, hmacSha256, matchSignature } from './signatures.ts';
import { template } from './template.ts';

function signature(secret: string, timestamp: string, body: Uint8Array): string {
  return `v1=${hmacSha256(secret, `${timestamp}.`, body).toString('hex')}`;
}

export const custas = defineProfile({
  name: 'custas',
  // 10 s, 1 min, 5 min, 15 min, 1 h, 3 h, 6 h, 12 h: nine attempts over 22 h 21 min.
  retrySchedule: [10, 60, 300, 900, 3600, 10_800, 21_600, 43_200],
  failureLimit: 20,

  body: ({ tenantId }) => [
    ...template`{"id":${['idJson']},"type":${['typeJson']},"occurredAt":"${['occurredAt']}",`,
    ...template`"tenantId":${JSON.stringify(tenantId)},"data":${['data']}}`,
  ],

  identify: ({ id, type, occurredAt }) => ({ id, type, occurredAt }),

  headers: (brand) => [
    ['user-agent', template`${brand}-webhooks/1`],
    [`${brand}-event-id`, template`${['id']}`],
    [`${brand}-event-type`, template`${['type']}`],
    [`${brand}-delivery-id`, template`${['deliveryId']}:${['attempt']}`],
    [`${brand}-timestamp`, template`${['timestamp']}`],
    [`${brand}-signature`, template`${['signature']}`],
  ],

  signature: ({ body, secrets, timestamp }) => signature(secrets[0], String(timestamp), body),

  verify({ body, header, secret, now, brand }) {
    const offered = header(`${brand}-signature`);
    const timestamp = header(`${brand}-timestamp`);
    if (offered === undefined || timestamp === undefined) {
      return { ok: false, reason: `The ${brand}-signature or ${brand}-timestamp header is missing.` };
    }
    const fresh = checkTimestamp(timestamp, now);
    return fresh.ok ? matchSignature([offered], signature(secret, timestamp, body)) : fresh;
  },

  verifiedHeaderNames: (brand) => [`${brand}-signature`, `${brand}-timestamp`],

  generateSecret: generateWhsecSecret,
});
