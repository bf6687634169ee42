import { expect, test } from 'vitest';
import { digestAsLogged, inspect } from '../../chaos/inspect-request.ts';
import { postedFor } from '../../chaos/payloads.ts';
import { digestOf } from '../../chaos/request-digest.ts';
import { newSecret } from '../../chaos/secrets.ts';
import { FORMATS } from '../../chaos/signatures.ts';

const secret = newSecret();
const event = { id: 'e', number: 20, tenantId: 't', type: 'wanted', sentAt: 0 };
const ENVELOPE =
  '{"id":"e","type":"wanted","occurredAt":"2026-03-01T12:00:00.000Z","tenantId":"t","data":{"number":20,"note":"Blåbærsyltetøy "}}';
const TRANSFORMED = '{"at":1,"name":"t/wanted/e","twice":40,"loud":"BLÅBÆRSYLTETØY "}';
const FORM = postedFor(event);

/** What the receiver makes of a request that is rightly signed over whatever it holds. */
function judge({
  body = ENVELOPE,
  contentType = 'application/json',
  age = 0,
  key = secret,
  headers,
  tokenOwner,
  ...kind
}) {
  const format = FORMATS[kind.sender ?? 'custas'];
  const time = String(Math.floor((performance.timeOrigin - age) / 1000));
  const bytes = Buffer.from(body);
  const all = {
    'content-type': contentType,
    [format.time]: time,
    [format.signature]: format.sign(key, { id: 'e', time, body: bytes }),
    ...format.others(event),
    ...headers,
  };
  const endpoint = { id: 'ours', behaviour: 'healthy', secrets: [{ secret }], ...kind };
  const { signedWith, flaw } = inspect({ headers: all, body: bytes, tokenOwner }, endpoint, {
    ...event,
    sender: kind.sender,
  });
  return signedWith < 0 ? 'signature' : (flaw ?? 'right');
}

test.each([
  ['an envelope', 'right', {}],
  ['changed data', 'body', { body: ENVELOPE.replace('20,', '21,') }],
  ["a transform's result", 'right', { transformed: true, body: TRANSFORMED }],
  ['a transform that was left out', 'body', { transformed: true }],
  ["another event's result", 'body', { transformed: true, body: TRANSFORMED.replace('40', '42') }],
  ["a sender's form", 'right', { sender: 'standard', ...FORM }],
  [
    'a form with other bytes',
    'body',
    { sender: 'standard', ...FORM, body: String(FORM.body).replace('+', '%20') },
  ],
  ['a form sent as JSON', 'content type', { sender: 'standard', body: FORM.body }],
  ["the sender's own signature", 'afresh', { sender: 'standard', ...FORM, age: 30_000 }],
  ['another secret', 'signature', { sender: 'github', ...FORM, key: newSecret() }],
  [
    "a sender's header that is changed",
    'header',
    { sender: 'github', ...FORM, headers: { 'x-github-hook-id': '1' } },
  ],
  ['its own token', 'right', { oauth: true, tokenOwner: 'ours' }],
  ["another endpoint's token", 'credentials', { oauth: true, tokenOwner: 'theirs' }],
  ['a token where none belongs', 'credentials', { headers: { authorization: 'Bearer x' } }],
  ['a custom header that is missing', 'credentials', { behaviour: 'flaky' }],
])('of %s the receiver says: %s', (_, verdict, request) => {
  expect(judge(request)).toContain(verdict);
});

test("only a request with the same URL, headers and bytes, and its secrets masked, has an arrival's digest", () => {
  const [url, body] = ['http://receiver/path?version=1', Buffer.from('ÿ', 'latin1')];
  const rawHeaders = [
    'Host',
    'receiver',
    'connection',
    'keep-alive',
    'authorization',
    'Bearer x',
    'webhook-id',
    'e',
  ];
  const arrived = digestAsLogged({ url: '/path?version=1', headers: { host: 'receiver' }, rawHeaders, body });
  const logged = (changes) =>
    Object.entries({ 'webhook-id': 'e', authorization: '[masked]', host: 'receiver', ...changes });
  expect(digestOf(url, logged(), body)).toBe(arrived);
  expect([
    digestOf(url.replace('1', '2'), logged(), body),
    digestOf(url, logged(), Buffer.from('þ', 'latin1')),
    digestOf(url, logged().slice(1), body),
    digestOf(url, logged({ accept: '*/*' }), body),
    digestOf(url, logged({ authorization: 'Bearer x' }), body),
    digestOf(url, logged({ 'webhook-id': '[masked]' }), body),
  ]).not.toContain(arrived);
});
