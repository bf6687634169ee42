import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { describe, expect, test } from 'vitest';
import { VerificationError, verify } from '../../client/verify.ts';
import { PROFILE_NAMES, PROFILES } from '../../src/profiles/profiles.ts';

const ROOT = join(import.meta.dirname, '../..');
const body = '{"id":"e1","data":{"name":"Åsa 山田"}}';

function signed(profile, { brand = 'custas', age = 0 } = {}) {
  const secret = PROFILES[profile].generateSecret();
  const timestamp = Math.floor(Date.now() / 1000) - age;
  const event = { eventId: 'e1', eventType: 'a.b', deliveryId: 'd1', attempt: 1, timestamp, brand };
  const headers = PROFILES[profile].sign({ ...event, body: Buffer.from(body), secrets: [secret] });
  return { profile, secret, headers, body };
}

describe.each(PROFILE_NAMES)('%s', (profile) => {
  const request = signed(profile);
  const other = PROFILES[profile].generateSecret();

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

test('it agrees with the standardwebhooks package, and refuses a secret that decodes to nothing', () => {
  const { secret } = signed('standard');
  const now = new Date();
  const headers = {
    'webhook-id': 'e1',
    'webhook-timestamp': String(Math.floor(now / 1000)),
    'webhook-signature': new Webhook(secret).sign('e1', now, body),
  };
  expect(verify({ profile: 'standard', body, headers, secret }).id).toBe('e1');
  expect(() => verify({ profile: 'standard', body, headers, secret: 'whsec_' })).toThrow(TypeError);
});

test.each([
  ['client/verify.ts', /^(node:|client\/verify\.ts$|src\/profiles\/)/, 'src/profiles/signatures.ts'],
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
