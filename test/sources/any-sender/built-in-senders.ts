import { parse } from 'node:querystring';
import { describe, expect, test, vi } from 'vitest';
import { forwardEvent } from '../../../cli/remote/forward-event.ts';
import { senderSigner } from '../../../cli/remote/signers.ts';
import { senderFormatOf } from '../../../src/senders/sender-format.ts';
import { succeed } from '../../support/api-client.ts';
import { act } from '../../support/engine.ts';
import { refusal } from '../../support/refusal.ts';
import { FORM, REAL_SENDERS, slackHeaders, twilio } from '../real-senders.ts';
import { addSource, now, SECRET, SIGNERS } from '../sender.ts';
import { arrived, expectLogged, hmac, platform, setUp, storedOf } from './platform.ts';

const OF_THE_WAY = ['host', 'connection', 'content-length', 'user-agent'];

/** As the service would, in the moment that it got the request. */
async function verifies(sender, receiver, { path, at, body, headers }) {
  vi.setSystemTime(at);
  try {
    return await sender.verify({ body, headers, url: new URL(receiver.url).origin + path });
  } finally {
    vi.useRealTimers();
  }
}

describe.each(Object.entries(REAL_SENDERS))('%s', (name, sender) => {
  const profile = sender.profile ?? name;

  test("its package verifies a retry hours later, and what isn't the sender's is refused", async () => {
    const { tenant, source, receiver } = await setUp({ profile, secret: null }, { retrySchedule: [3600] });
    const make = (id, time = now()) => sender.make({ id, time, url: source.url });
    const early = await make('evt_1', now() - 5 * 3600);
    await source.post({ ...early, headers: { ...early.headers, cookie: 'a=b', 'x-other': 'c' } });
    await platform.sql(
      `update held_requests set received_at = received_at - interval '5 h' where source_key = (select key from sources where id = $1)`,
      [source.id],
    );
    receiver.answer = 500;
    await source.change({ secret: SECRET });
    const [{ id, type }] = await source.events();
    const delivery = await tenant.delivery(id, { status: 'failed' });
    receiver.answer = 200;
    await succeed(act(tenant, delivery, 'retry'));
    await arrived(receiver, 2);

    const [, retried] = receiver.requests;
    expect(await verifies(sender, receiver, retried)).toBe(true);
    expect([type, retried.text]).toEqual([early.type, early.body]);
    const lasting = Object.entries(early.headers).filter(([header]) => !/signature$|timestamp/.test(header));
    expect(retried.headers).toMatchObject(Object.fromEntries(lasting));
    expect(Object.keys(retried.headers).sort()).toEqual(
      [...Object.keys(early.headers), ...OF_THE_WAY].sort(),
    );
    await expectLogged(tenant, id, receiver, retried);
    expect(await storedOf(source)).not.toContain(early.headers[sender.signature].slice(-27));

    const good = await make('evt_2');
    const { [sender.signature]: _, ...unsigned } = good.headers;
    const bad = [
      { ...good, body: good.body.replace('e', 'E') },
      { ...good, headers: unsigned },
      ...(sender.signsTime ? [early] : []),
    ];
    for (const request of bad) expect((await source.post(request)).status).toBe(401);
    const reasons = ['does not match', `${sender.signature} header is missing`, 'five minutes'].slice(
      0,
      bad.length,
    );
    await expect
      .poll(source.refusals)
      .toMatchObject(
        reasons.reverse().map((reason) => ({ status: 401, reason: expect.stringContaining(reason) })),
      );

    const statuses = [];
    for (const request of [await make('evt_1'), good, good])
      statuses.push((await source.post(request)).body.status);
    expect(statuses).toEqual(['duplicate', 'accepted', 'duplicate']);

    // `listen` makes the same request from the feed.
    const page = await succeed(tenant.get('/v1/event-feed'));
    const local = await platform.startReceiver();
    const to = {
      url: new URL(local.url),
      signer: senderSigner(profile, senderFormatOf(profile)),
      secret: SECRET,
    };
    await forwardEvent(page.data[0], page, {
      ...to,
      output: { result() {} },
      signal: new AbortController().signal,
    });
    expect(await verifies(sender, local, local.requests[0])).toBe(true);
    expect(local.requests[0].headers).toMatchObject(Object.fromEntries(lasting));
  });
});

describe('built-in senders', () => {
  test("Twilio's statuses of one message are all kept, and a transform's result is signed as JSON is", async () => {
    const { source, receiver } = await setUp(
      { profile: 'twilio' },
      { transform: 'form => [form.MessageStatus]' },
    );
    for (const [status, url, algorithm] of [
      ['sent', source.url],
      ['sent', source.url.replace(/:\d+/, '')],
      ['delivered', source.url, 'HMAC_SHA256'],
    ]) {
      const body = `MessageSid=SM1&MessageStatus=${status}`;
      const signature = twilio.getExpectedTwilioSignature(SECRET, url, parse(body), algorithm);
      const headers = {
        'content-type': FORM,
        'x-twilio-signature': signature,
        'user-agent': 'TwilioProxy/1.1',
      };
      const answer = await source.post({ body, headers });
      expect([answer.headers['content-type'], answer.text]).toEqual(['text/xml', '<Response/>']);
      await arrived(receiver, (await source.events()).length);
      const { path, headers: got, text } = receiver.requests.at(-1);
      const seen = new URL(path, receiver.url).href;
      expect([got['content-type'], text]).toEqual(['application/json', `["${status}"]`]);
      expect(twilio.validateRequestWithBody(SECRET, got['x-twilio-signature'], seen, text, algorithm)).toBe(
        true,
      );
    }
    expect(receiver.requests).toHaveLength(3);
    const headers = {
      'x-twilio-signature': twilio.getExpectedTwilioSignature(SECRET, `${source.url}?a=o'b`, {}),
    };
    expect((await source.post({ headers, query: '?a=o%27b' })).status).toBe(200);
    expect((await source.post({ headers, query: '?a=other' })).status).toBe(401);
    expect((await source.post({ headers, body: 'a&'.repeat(40_000) })).text).toContain('64 KiB');
    const asGet = { method: 'GET', query: '?MessageSid=SM1', headers: { 'x-twilio-signature': 'a' } };
    expect((await source.post(asGet)).status).toBe(405);
  });

  test('a form that a transform writes for Twilio is signed by its fields', async () => {
    const rules = { transform: 'form => "Status=" + form.MessageStatus', contentType: FORM };
    const { tenant, source, receiver } = await setUp({ profile: 'twilio' }, rules);
    const sender = REAL_SENDERS.twilio;
    await source.post(sender.make({ id: 'a', url: source.url }));
    await arrived(receiver, 1);
    const [request] = receiver.requests;
    expect([request.path, request.text, await verifies(sender, receiver, request)]).toEqual([
      '/hook',
      'Status=sent',
      true,
    ]);
    await expectLogged(tenant, 'a', receiver, request);
  });

  test("Slack's handshake is answered, also before there is a secret, and is no event", async () => {
    const source = await addSource(await platform.createTenant(), { profile: 'slack', secret: null });
    const body = '{"token":"a","challenge":"3eZbrw<b>","type":"url_verification"}';
    const headers = slackHeaders(body, now());
    expect((await source.post({ body, headers })).body).toEqual({ challenge: '3eZbrw<b>' });
    await source.change({ secret: SECRET });
    expect((await source.post({ body, headers })).body).toEqual({ challenge: '3eZbrw<b>' });
    expect((await source.post({ body })).status).toBe(401);
    expect((await source.post({ body: 'ssl_check=1&token=a' })).status).toBe(200);

    const command = 'command=%2Fweather&text=url_verification';
    const fromSlack = { ...slackHeaders(command, now()), 'content-type': FORM, 'user-agent': 'Slackbot 1.0' };
    expect(await source.post({ body: command, headers: fromSlack })).toMatchObject({ status: 200, text: '' });
    expect(await source.events()).toMatchObject([{ type: '/weather' }]);
  });

  test("Meta's handshake needs the verify token, and any source answers a plain GET or HEAD", async () => {
    const { tenant, source, receiver } = await setUp({ profile: 'meta', verifyToken: 'made up & long' });
    const ask = (token) =>
      source.post({
        method: 'GET',
        query: `?hub.mode=subscribe&hub.challenge=%3Cb%3E1&hub.verify_token=${token}`,
      });
    expect(await ask('made+up+%26+long')).toMatchObject({
      text: '<b>1',
      headers: { 'content-type': 'text/plain', 'x-content-type-options': 'nosniff' },
    });
    expect((await ask('guess')).status).toBe(401);
    for (const method of ['GET', 'HEAD']) expect((await source.post({ method })).status).toBe(200);
    expect((await source.change({ verifyToken: null })).hasVerifyToken).toBe(false);
    expect((await ask('')).status).toBe(401);
    expect(await storedOf(source)).not.toContain('made up');
    expect(
      await refusal(tenant.post('/v1/sources', { name: 'a', profile: 'stripe', verifyToken: 'a' })),
    ).toBe('422 invalid verifyToken');

    const body = '{"object":"page","entry":[{"id":"1"}]}';
    const headers = { 'x-hub-signature-256': `sha256=${hmac(body, 'hex')}` };
    for (const _ of [1, 2]) expect((await source.post({ body, headers })).body.status).toBe('accepted');
    await arrived(receiver, 2);
    expect(receiver.requests[0].headers).toMatchObject(headers);
  });

  test('a custas source takes both its own names and the brand, and sends on those that came', async () => {
    const { source, receiver } = await setUp({ profile: 'custas' });
    for (const [index, word] of ['custas', 'acme'].entries()) {
      const body = `{"id":"${word}"}`;
      const named = (headers) =>
        Object.fromEntries(
          Object.entries(headers).map(([name, value]) => [name.replace('custas', word), value]),
        );
      const forged = { [`${word}-event-id`]: 'forged' };
      await source.post({ body, headers: { ...named(SIGNERS.custas(body)), ...forged } });
      await arrived(receiver, index + 1);
      const { headers } = receiver.requests[index];
      expect(headers).toMatchObject({
        ...named(SIGNERS.custas(body, { timestamp: headers[`${word}-timestamp`] })),
        [`${word}-event-id`]: word,
        'content-type': 'application/json',
      });
      expect(Object.keys(headers).filter((name) => name.endsWith('signature'))).toHaveLength(1);
    }
  });

  test("Kustomer's signature may be in capitals, and a standard secret needs no prefix or padding", async () => {
    const tenant = await platform.createTenant();
    const headers = { 'x-kustomer-webhook-signature': hmac('{}', 'hex').toUpperCase() };
    expect((await (await addSource(tenant)).send('{}', { headers })).status).toBe(200);
    const bare = await addSource(tenant, { profile: 'standard', secret: SECRET.slice(6).replace(/=+$/, '') });
    expect((await bare.send('{}')).status).toBe(200);
  });

  test("an endpoint's stored svix-id is sent, unless the sender's came under that name", async () => {
    const { tenant, source, receiver, endpoint } = await setUp({ profile: 'standard' });
    const other = await tenant.addEndpoint(receiver, { headers: [{ name: 'Svix-Id', value: 'own' }] });
    await platform.sql(
      `update endpoints e set header_names = o.header_names, sealed_headers = o.sealed_headers
       from endpoints o where e.id = $1 and o.id = $2`,
      [endpoint.id, other.id],
    );
    for (const [index, word] of ['webhook', 'svix'].entries()) {
      const signed = Object.entries(SIGNERS.standard('{}', { id: word }));
      const headers = Object.fromEntries(
        signed.map(([name, value]) => [name.replace('webhook', word), value]),
      );
      await source.post({ body: '{}', headers });
      await arrived(receiver, index + 1);
    }
    expect(receiver.requests.map(({ headers }) => headers['svix-id'])).toEqual(['own', 'svix']);
  });

  test("an endpoint's own headers can't be its sender's", async () => {
    const { tenant, source, receiver, endpoint } = await setUp({ profile: 'github' });
    for (const name of ['X-GitHub-Event', 'x-hub-signature']) {
      const headers = [{ name, value: 'a' }];
      const made = tenant.post('/v1/webhook-endpoints', { url: receiver.url, sourceId: source.id, headers });
      expect(await refusal(made)).toBe('422 invalid headers.0.name');
      expect(await refusal(tenant.patch(endpoint.path, { headers }))).toBe('422 invalid headers.0.name');
    }
    expect(await endpoint.change({ headers: [{ name: 'x-own', value: 'a' }] })).toMatchObject({
      profile: 'github',
    });
  });
});
