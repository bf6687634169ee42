import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { describe, expect, test } from 'vitest';
import { VerificationError, verify } from '../../client/verify.ts';
import { BUILT_IN_NAMES } from '../../src/profiles/built-ins.ts';
import { generateSecret, profileOf, signAttempt } from '../../src/profiles/profile.ts';

const ROOT = join(import.meta.dirname, '../..');
const body = '{"id":"e1","data":{"name":"Åsa 山田"}}';

function signed(name, { brand = 'custas', age = 0, text = body } = {}) {
  const profile = profileOf(name, null, brand);
  const secret = generateSecret(profile);
  const startedAt = new Date(Date.now() - age * 1000);
  const event = { eventId: 'e1', eventType: 'a.b', deliveryId: 'd1', attempt: 1, startedAt };
  const headers = signAttempt(profile, { ...event, body: Buffer.from(text), secrets: [secret] });
  return {
    profile: name,
    secret: profile.scheme.algorithm.publicKeyOf?.(secret) ?? secret,
    headers,
    body: text,
  };
}

describe.each(BUILT_IN_NAMES)('%s', (profile) => {
  const request = signed(profile);
  const other = signed(profile).secret;

  test('a signed empty body is undefined', () => {
    expect(verify(signed(profile, { text: '' }))).toBeUndefined();
    expect(verify(signed(profile, { text: 'a=å' }))).toBe('a=å');
  });

  test("takes Node's or fetch's headers, text or bytes, and one secret or several", () => {
    const lists = Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, [value]]));
    for (const change of [
      {},
      { headers: new Headers(request.headers) },
      { headers: lists },
      { body: Buffer.from(`xx${body}`).subarray(2) },
      { body: new TextEncoder().encode(body).buffer },
      { secret: [other, request.secret] },
    ]) {
      expect(verify({ ...request, ...change })).toEqual(JSON.parse(body));
    }
  });

  test('refuses another body, another secret and missing headers', () => {
    for (const change of [{ body: `${body} ` }, { secret: other }, { headers: {} }]) {
      expect(() => verify({ ...request, ...change })).toThrow(VerificationError);
    }
  });

  test('a mistake in the call is a TypeError that names it', () => {
    expect(() => verify({ ...request, body: JSON.parse(body) })).toThrow(/already been parsed.*express\.raw/);
    for (const secret of ['', undefined, [], [request.secret, undefined]]) {
      expect(() => verify({ ...request, secret })).toThrow(TypeError);
    }
  });
});

test('the brand and the time count', () => {
  const request = signed('custas', { brand: 'acme', age: 400 });
  expect(() => verify(request)).toThrow('custas-signature');
  expect(() => verify({ ...request, brand: 'Acme' })).toThrow('five minutes');
  expect(verify({ ...request, brand: 'Acme', now: new Date(Date.now() - 400_000) }).id).toBe('e1');
});

test('a definition counts as it is at each call', () => {
  const request = signed('kustomer');
  const profile = structuredClone(profileOf('kustomer').definition);
  const unchanged = structuredClone(profile);
  expect(verify({ ...request, profile }).id).toBe('e1');
  profile.signature.encoding = 'base64';
  expect(() => verify({ ...request, profile })).toThrow(VerificationError);
  expect(verify({ ...request, profile: unchanged }).id).toBe('e1');
});

test('it agrees with the standardwebhooks package, and refuses a secret that decodes to nothing', () => {
  const { secret } = signed('standard');
  const now = new Date();
  const headers = {
    'webhook-id': 'e1',
    'webhook-timestamp': String(Math.floor(now / 1000)),
    'webhook-signature': new Webhook(secret).sign('e1', now, body),
  };
  for (const written of [secret, secret.replace('whsec_', ''), secret.replace('=', '')])
    expect(verify({ profile: 'standard', body, headers, secret: written }).id).toBe('e1');
  expect(() => verify({ profile: 'standard', body, headers, secret: 'whsec_' })).toThrow(TypeError);
});

test.each([
  [
    'client/verify.ts',
    /^(node:|client\/verify\.ts$|src\/profiles\/|.*\/(refusal|custom-headers)\.ts$)/,
    'src/profiles/scheme.ts',
  ],
  ['client/hookwright.ts', /^(node:|client\/)/, 'client/transport.ts'],
])('%s imports no package, and nothing else of the server', (entry, allowed, expected) => {
  const reached = new Set([entry]);
  for (const file of reached) {
    if (!file.endsWith('.ts')) continue;
    for (const [, name] of readFileSync(join(ROOT, file), 'utf8').matchAll(
      /(?:from |import[ (])'([^']+)'/g,
    )) {
      reached.add(name.startsWith('.') ? relative(ROOT, join(ROOT, dirname(file), name)) : name);
    }
  }
  expect(reached).toContain(expected);
  expect([...reached].filter((name) => !allowed.test(name))).toEqual([]);
});
