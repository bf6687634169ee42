import { randomBytes } from 'node:crypto';
import type { Profile } from './profile.ts';
import { hmacSha256, matchSignature } from './signatures.ts';

const SIGNATURE = 'X-Kustomer-Webhook-Signature';
const EVENT = 'X-Kustomer-Webhook-Event';

function signature(token: string, body: Uint8Array): string {
  return hmacSha256(token, '', body).toString('hex');
}

export const kustomer: Profile = {
  name: 'kustomer',
  // 10 s, 20 s, 30 s, 1 min, 3 min, 5 min, 10 min, 20 min, 40 min: ten attempts over 80 min.
  retrySchedule: [10, 20, 30, 60, 180, 300, 600, 1200, 2400],
  failureLimit: 10,
  secretIsToken: true,

  envelope({ id, type, occurredAt, tenantId, organizationName, data, changes, client }) {
    const head = JSON.stringify({ id, name: type, org: tenantId, partition: tenantId });
    const members = [
      `"data":${data}`,
      `"createdAt":${JSON.stringify(occurredAt)}`,
      changes !== null && `"changes":${changes}`,
      '"persist":true',
      `"orgName":${JSON.stringify(organizationName)}`,
      client !== null && `"client":${client}`,
    ];
    return `${head.slice(0, -1)},${members.filter(Boolean).join(',')}}`;
  },

  identify: (body) => ({ id: body.id, type: body.name, occurredAt: body.createdAt }),

  sign: ({ body, secrets, eventType }) => ({ [SIGNATURE]: signature(secrets[0], body), [EVENT]: eventType }),

  verify({ body, header, secret }) {
    const offered = header(SIGNATURE.toLowerCase());
    if (offered === undefined) return { ok: false, reason: `The ${SIGNATURE} header is missing.` };
    return matchSignature([offered], signature(secret, body));
  },

  headerNames: () => [SIGNATURE.toLowerCase(), EVENT.toLowerCase()],

  verifiedHeaderNames: () => [SIGNATURE.toLowerCase()],

  generateSecret: () => randomBytes(32).toString('hex'),
};
