import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Verification } from './profile.ts';

const TOLERANCE_SECONDS = 300;

export function hmacSha256(key: string | Uint8Array, prefix: string, body: Uint8Array): Buffer {
  return createHmac('sha256', key).update(prefix).update(body).digest();
}

export function generateWhsecSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`;
}

/** Whether any offered signature is the expected one, compared in constant time. */
export function matchSignature(offered: readonly string[], expected: string): Verification {
  const wanted = Buffer.from(expected);
  const matches = offered
    .map((signature) => Buffer.from(signature))
    .some((given) => given.length === wanted.length && timingSafeEqual(given, wanted));
  return matches ? { ok: true } : { ok: false, reason: 'The signature does not match the body and secret.' };
}

export function checkTimestamp(timestamp: string, now: number): Verification {
  if (/^\d{1,12}$/.test(timestamp) && Math.abs(now - Number(timestamp)) <= TOLERANCE_SECONDS) {
    return { ok: true };
  }
  return { ok: false, reason: 'The timestamp is not within five minutes of now.' };
}
