import { randomBytes } from 'node:crypto';
import { defineProfile } from './profile.ts';
import { hmacSha256, matchSignature } from './signatures.ts';
import { template } from './template.ts';

const SIGNATURE = 'X-Kustomer-Webhook-Signature';
const EVENT = 'X-Kustomer-Webhook-Event';

function signature(token: string, body: Uint8Array): string {
  return hmacSha256(token, '', body).toString('hex');
}

export const kustomer = defineProfile({
  name: 'kustomer',
  // 10 s, 20 s, 30 s, 1 min, 3 min, 5 min, 10 min, 20 min, 40 min: ten attempts over 80 min.
  retrySchedule: [10, 20, 30, 60, 180, 300, 600, 1200, 2400],
  failureLimit: 10,
  secretIsToken: true,

  body({ tenantId, organizationName }) {
    const org = JSON.stringify(tenantId);
    return [
      ...template`{"id":${['idJson']},"name":${['typeJson']},"org":${org},"partition":${org},`,
      ...template`"data":${['data']},"createdAt":"${['occurredAt']}"${['changes', ',"changes":']},`,
      ...template`"persist":true,"orgName":${JSON.stringify(organizationName)}${['client', ',"client":']}}`,
    ];
  },

  identify: (body) => ({ id: body.id, type: body.name, occurredAt: body.createdAt }),

  headers: () => [
    [SIGNATURE, template`${['signature']}`],
    [EVENT, template`${['type']}`],
  ],

  signature: ({ body, secrets }) => signature(secrets[0], body),

  verify({ body, header, secret }) {
    const offered = header(SIGNATURE.toLowerCase());
    if (offered === undefined) return { ok: false, reason: `The ${SIGNATURE} header is missing.` };
    return matchSignature([offered], signature(secret, body));
  },

  verifiedHeaderNames: () => [SIGNATURE.toLowerCase()],

  generateSecret: () => randomBytes(32).toString('hex'),
});
