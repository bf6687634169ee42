import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { refuseHeader } from '../../src/egress/custom-headers.ts';
import { EgressClient } from '../../src/egress/egress-client.ts';
import { originOf, parseTargetUrl } from '../../src/egress/target-url.ts';
import { ownPorts } from '../../src/settings/read-settings.ts';
import { dnsError } from './support/loopback.ts';

const NAMES = {
  'receiver.test': ['93.184.215.14'],
  'my_app.receiver.test': ['93.184.215.14'],
  'xn--rksmrgs-5wao1o.test': ['2606:2800:21f:cb07::1'],
  'mixed.test': ['93.184.215.14', '10.0.0.1'],
};

// `checkUrl` connects to nothing.
const client = new EgressClient({
  allowed: [],
  ownPorts: [],
  resolve: async (host) => NAMES[host] ?? Promise.reject(dnsError('ENOTFOUND')),
});

test.each([
  'https://receiver.test',
  'HTTPS://Receiver.TEST:8443/Hook',
  'https://receiver.test./hook',
  'https://my_app.receiver.test/hook',
  'https://räksmörgås.test/hook',
  '\uFEFF  https://receiver.test/hook\u00A0\r\n',
  'https://receiver.test/@me?mail=a@b.test',
  'https://93.184.215.14/',
  'https://[2606:2800:21f:cb07::1]/',
])('accepts %j', async (url) => expect(await client.checkUrl(url, [])).toBeUndefined());

test.each([
  ['', 'https://'],
  ['receiver.test/hook', 'https://'],
  ['ftp://receiver.test', 'https://'],
  ['https:receiver.test', 'https://'],
  ['http://receiver.test', 'https://'],
  ['https://user:secret@receiver.test', 'user name or password'],
  ['https://@receiver.test', 'user name or password'],
  ['https://receiver.test\\@mixed.test', 'user name or password'],
  ['https://receiver.test\\hook', 'valid host'],
  ['https:///receiver.test', 'valid host'],
  ['https://receiver.test /hook', 'valid host'],
  ['https://receiver..test', 'valid host'],
  ['https://{host}/hook', 'valid host'],
  [`https://${'a'.repeat(64)}.test`, 'valid host'],
  ['https://receiver.test:0', 'port'],
  ['https://receiver.test:65536', 'port'],
  ['https://receiver.test/a\r\nhost: b', 'line break'],
  ['https://receiver.test/\0', 'cannot be sent'],
  ['https://receiver.test/\ud83d', 'cannot be sent'],
  ['https://gone.test', 'gone.test does not resolve'],
  ['https://mixed.test', 'private'],
  ...['2130706433', '0x7f.1', '0177.0.0.1', '127.1', '127.0.0.1.', '①②⑦.0.0.1', '%31%32%37.0.0.1']
    .concat(['[::1]', '[::ffff:127.0.0.1]', '[64:ff9b::7f00:1]', '[2002:7f00:1::]'])
    .map((host) => [`https://${host}/`, 'loopback']),
])('refuses %j', async (url, reason) => expect(await client.checkUrl(url, [])).toContain(reason));

test('a URL may have 2,000 characters', async () => {
  const url = 'https://receiver.test/'.padEnd(2_000, 'a');
  expect(await client.checkUrl(url, [])).toBeUndefined();
  expect(await client.checkUrl(`${url}a`, [])).toContain('2,000');
});

test("an organization's own private targets count for it alone", async () => {
  expect(await client.checkUrl('https://mixed.test', ['10.0.0.0/24'])).toBeUndefined();
  expect(await client.checkUrl('https://mixed.test', [])).toContain('private');
});

test.each([
  ['', '/'],
  ['?a=1', '/?a=1'],
  ['/a?', '/a?'],
  ['/a#part?b', '/a'],
  ['//a/./%2e%2E/../b\\c', '//a/./%2e%2E/../b\\c'],
  ['/?q=\'"<{|}>%zz', '/?q=\'"<{|}>%zz'],
  ['/å b?c=😀', '/%C3%A5%20b?c=%F0%9F%98%80'],
])('%j goes out as %j', (given, sent) => {
  expect(parseTargetUrl(`https://receiver.test${given}`).path).toBe(sent);
});

test('whatever is accepted has the origin that URL reads in it, and a path fit for the wire', async () => {
  const piece = fc.constantFrom(...'ab1./\\@:?#%[] \t。é', '%2f', '%40', '::1', '443', 'receiver.test');
  let accepted = 0;
  const check = (rest) => {
    const target = parseTargetUrl(`https://${rest}`);
    if (target.refusal) return;
    accepted++;
    expect(target.origin).toBe(new URL(`https://${rest}`.trim()).origin);
    expect(target.path).toMatch(/^\/[!-~]*$/);
  };
  await fc.assert(fc.property(fc.string({ unit: piece }), check), { seed: 3, numRuns: 5_000 });
  expect(accepted).toBeGreaterThan(300);
});

test('an origin has no path, query or default port', () => {
  expect(originOf(' HTTPS://Receiver.test:443/token?key=1')).toBe('https://receiver.test');
  expect(originOf('http://[::1]:3000/token')).toBe('http://[::1]:3000');
  expect(originOf('token')).toBe('null');
});

test.each([
  ['Host', 'hidden', 'HTTP itself'],
  ['Content-Length', 'hidden', 'HTTP itself'],
  ['content-type', 'hidden', 'HTTP itself'],
  ['TRANSFER-ENCODING', 'hidden', 'HTTP itself'],
  ['Expect', 'hidden', 'HTTP itself'],
  ['', 'hidden', 'name'],
  ['Authorization: hidden', '', 'name'],
  ['x-key\n', 'hidden', 'name'],
  ['x-key', 'hidden\r\nhost: b', 'line break'],
  ['x-key', 'hidden\0', 'ASCII'],
  ['x-key', 'hidden é', 'ASCII'],
])('refuses the header %j: %j without quoting its value', (name, value, reason) => {
  expect(refuseHeader(name, value)).toContain(reason);
  expect(refuseHeader(name, value)).not.toContain('hidden');
});

test.each([
  ['postgres://db.test/app', 5432],
  ['postgres://db.test:6432/app', 6432],
  ['postgres://db.test:6432/app?port=7432', 7432],
])('the port that %s connects to is one of our own', (DATABASE_URL, port) => {
  expect(ownPorts({ PORT: 8080, DATABASE_URL, REDIS_URL: 'redis://cache.test' })).toEqual([8080, port, 6379]);
});
