import { randomUUID } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { describe, test } from 'vitest';
import { openDatabase } from '../../src/installation/open-database.ts';
import { purge } from '../../src/retention/purge.ts';
import { addSource } from '../sources/sender.ts';
import { addAttempt } from '../support/add-attempt.ts';
import { succeed } from '../support/api-client.ts';
import { dumpPostgres } from '../support/dump-postgres.ts';
import {
  act,
  attemptsOf,
  deliveryOf,
  eventually,
  expectBalancedBooks,
  heldAnswer,
  setGate,
} from '../support/engine.ts';
import { usePlatform } from '../support/platform.ts';

const platform = usePlatform();
const RANDOM = '(body) => ({ n: Math.random(), note: body.data.note })';
const GONE = { status: 410, body: { error: { code: 'gone' } } };

const requestOf = (tenant, delivery, { id }) =>
  tenant.get(`/v1/webhook-deliveries/${delivery.id}/attempts/${id}/request`);
const run = (tenant, ...args) =>
  platform.run(args, { HOOKWRIGHT_URL: platform.url, HOOKWRIGHT_KEY: tenant.token });
const untilAttempts = (tenant, delivery, length) =>
  eventually(() => attemptsOf(tenant, delivery), { length });

/** The log's requests, and those that the receiver got with the same values masked. */
async function loggedAndReceived(tenant, delivery, receiver) {
  const logged = [];
  for (const attempt of await attemptsOf(tenant, delivery)) {
    const { url, headers, ...rest } = await succeed(requestOf(tenant, delivery, attempt));
    logged.push({ urls: [attempt.url, url], headers: Object.fromEntries(new Headers(headers)), ...rest });
  }
  const received = receiver.requests.map(({ path, headers: { connection, ...headers }, text }) => {
    for (const name of Object.keys(headers)) if (/signature|^x-own/.test(name)) headers[name] = '[masked]';
    return { urls: Array(2).fill(new URL(path, receiver.url).href), headers, body: text };
  });
  return [logged, received];
}

async function purgeNow() {
  const db = await openDatabase(platform.settings.DATABASE_URL);
  await purge(db, 86_400_000).finally(() => db.close());
}

test('each attempt shows what the receiver got, after all that made it has changed', async ({ expect }) => {
  const tenant = await platform.createTenant({ name: 'Old "{name}"' });
  const source = await addSource(tenant, { profile: 'standard' });
  const headers = [{ name: 'X-Own-Token', value: 'first-token-value' }];
  const cases = [];
  for (const options of [
    { profile: 'custas' },
    { profile: 'kustomer' },
    { profile: 'standard' },
    { transform: RANDOM },
    { sourceId: source.id, eventTypes: undefined },
  ]) {
    const receiver = await platform.startReceiver({
      answer: (_, response) =>
        void response
          .writeHead(receiver.requests.length > 1 ? 200 : 500)
          .end(JSON.stringify(receiver.requests.at(-1).headers)),
    });
    const endpoint = await tenant.addEndpoint(receiver, { headers, retrySchedule: [0.1], ...options });
    cases.push({ receiver, endpoint });
  }
  const data = '{ "note": "Åsa \\u0000 👩‍👩‍👧", "n": 12345678901234567890 }';
  await succeed(tenant.post('/v1/events', `{"type":"member.created","data":${data},"changes":{"a":1.10}}`));
  await succeed(source.send(`\uFEFF{ "type": "a.b", "data": ${data} }\n`));
  const deliveries = await eventually(() => tenant.deliveries({ status: 'delivered' }), { length: 5 });

  await succeed(platform.admin.patch(`/v1/admin/organizations/${tenant.organization.id}`, { name: 'New' }));
  await platform.workers[0].stop('SIGKILL');
  await platform.startWorker({ BRAND: 'acme' });
  for (const { receiver, endpoint } of cases) {
    await endpoint.change({
      url: `${receiver.url}/moved?to=here`,
      headers: [{ name: 'x-own-key', value: 'second-token-value' }],
      transform: endpoint.profile === 'standard' ? RANDOM : null,
      rotateSecret: !endpoint.sourceId,
    });
    const delivery = deliveries.find(({ endpointId }) => endpointId === endpoint.id);
    await succeed(act(tenant, delivery, 'replay'));
    const attempts = await untilAttempts(tenant, delivery, 3);
    expect(attempts.map(({ cause }) => cause)).toEqual(['publish', 'retry', 'replay']);
    const [logged, received] = await loggedAndReceived(tenant, delivery, receiver);
    expect(logged).toEqual(received);
    expect(attempts.map(({ responseBody }) => JSON.parse(responseBody))).toMatchObject(
      received.map(({ headers }) => headers),
    );
  }

  const [custas, kustomer, , random] = cases.map(({ receiver }) => receiver.requests);
  expect(custas.map((request) => request.headers['user-agent'].split('-')[0])).toEqual([
    'custas',
    'custas',
    'acme',
  ]);
  expect(kustomer.map(({ json }) => json.orgName)).toEqual(['Old "{name}"', 'Old "{name}"', 'New']);
  expect(random[0].text).not.toBe(random[1].text);
  const dump = await dumpPostgres(platform);
  const secrets = cases
    .flatMap(({ receiver }) => receiver.requests.flatMap((request) => Object.entries(request.headers)))
    .filter(([name]) => /signature|^x-own/.test(name));
  expect(secrets).toHaveLength(30);
  expect(secrets.filter(([, value]) => dump.includes(value))).toEqual([]);
  expect(await platform.sql('select from attempts where transformed_body is not null')).toHaveLength(4);
});

describe.concurrent('an attempt', () => {
  test('tells what began it', async ({ expect }) => {
    const { tenant, endpoint } = await platform.setUp({ isActive: false });
    const causeOf = async ({ id, eventId = id }) =>
      (await attemptsOf(tenant, await deliveryOf(tenant, eventId, { status: 'delivered' })))[0].cause;
    const [first, second] = await tenant.publishMany(2);
    await setGate(platform, endpoint, `probe_at = now(), probe_until = now() + interval '1 h'`);
    expect([await causeOf({ id: first }), await causeOf({ id: second })]).toEqual(['probe', 'recover']);
    for (const [cause, body] of [
      ['send', { eventId: first }],
      ['test', { type: 'member.created' }],
      ['ping', {}],
    ]) {
      expect(await causeOf(await succeed(tenant.post(`${endpoint.path}/${cause}`, body)))).toBe(cause);
    }
    await succeed(tenant.post(`${endpoint.path}/replay`, { since: new Date(0) }));
    const attempts = await untilAttempts(tenant, await deliveryOf(tenant, second), 2);
    expect(attempts.map(({ cause }) => cause)).toEqual(['recover', 'replay']);
  });

  test('stores a large transformed body once for all its retries', async ({ expect }) => {
    const transform = '(body) => [body.data.text]';
    const { tenant, receiver } = await platform.setUp({ answer: 500, retrySchedule: [0.1, 0.1], transform });
    await tenant.addEndpoint(await platform.startReceiver());
    const { id } = await tenant.publish({ data: { text: 'é'.repeat(40_000) } });
    const [delivery] = await eventually(() => tenant.deliveries({ eventId: id, status: 'abandoned' }), {
      length: 1,
    });
    const [logged, received] = await loggedAndReceived(tenant, delivery, receiver);
    expect(logged).toEqual(received);
    expect(
      await platform.sql('select count(transformed_body)::integer from attempts where delivery_id = $1', [
        delivery.id,
      ]),
    ).toEqual([{ count: 1 }]);
    expect(await run(tenant, 'request', delivery.id, '--body')).toMatchObject({ stdout: received[2].body });

    const [plain] = await eventually(() => tenant.deliveries({ status: 'delivered' }), { length: 1 });
    const [attempt] = await attemptsOf(tenant, plain);
    expect(JSON.parse((await succeed(requestOf(tenant, plain, attempt))).body).data.text).toHaveLength(
      40_000,
    );
    expect((await requestOf(tenant, delivery, attempt)).status).toBe(404);
  });

  test('whose transform failed has no request', async ({ expect }) => {
    const { tenant } = await platform.setUp({ transform: '(body) => body.a.b', retrySchedule: [] });
    const delivery = await deliveryOf(tenant, (await tenant.publish()).id, { status: 'abandoned' });
    const [attempt] = await attemptsOf(tenant, delivery);
    expect(attempt).toMatchObject({ cause: 'publish', url: null, request: 'none' });
    expect(await requestOf(tenant, delivery, attempt)).toMatchObject({
      status: 409,
      body: { error: { code: 'no_request' } },
    });
  });

  test('is not shown with an event that was changed behind its back', async ({ expect }) => {
    const { tenant } = await platform.setUp();
    const { id } = await tenant.publish({ data: { a: 1 } });
    const delivery = await deliveryOf(tenant, id, { status: 'delivered' });
    await platform.sql(`update events set data = '{"a":2}' where id = $1`, [id]);
    expect(await requestOf(tenant, delivery, (await attemptsOf(tenant, delivery))[0])).toMatchObject(GONE);
  });

  test('tells whether its answer was cut', async ({ expect }) => {
    const answer = (_, response) =>
      void response.writeHead(500).end('a'.repeat(1999 + receiver.requests.length));
    const { tenant, receiver } = await platform.setUp({ answer, retrySchedule: [0.1] });
    const delivery = await deliveryOf(tenant, (await tenant.publish()).id, { status: 'abandoned' });
    expect(await attemptsOf(tenant, delivery)).toMatchObject(
      [false, true].map((responseBodyCut) => ({ responseBody: 'a'.repeat(2000), responseBodyCut })),
    );
  });

  test('gives bytes that are not UTF-8 in base64', async ({ expect }) => {
    const { tenant } = await platform.setUp({ paused: true });
    const delivery = await deliveryOf(tenant, (await tenant.publish()).id);
    const id = await addAttempt(platform, delivery, Buffer.from('å', 'latin1'));
    expect(await succeed(requestOf(tenant, delivery, { id }))).toMatchObject({
      body: null,
      bodyBase64: '5Q==',
    });
  });
});

describe.concurrent('an old URL, header and transformed body leave every dump', () => {
  const age = (id) =>
    platform.sql(`update events set received_at = now() - interval '2 days' where id = $1`, [id]);
  const removals = {
    'with an erasure': (tenant, id) => succeed(tenant.post('/v1/erasures', { subject: id })),
    'with retention': (_, id) => age(id).then(purgeNow),
  };

  /** Sends two events with a marker in each of those places, and then changes the endpoint. */
  async function sendMarked(answer = 200) {
    const marks = ['url', 'header', 'body'].map((place) => `${place}-${randomUUID()}`);
    const { tenant, receiver, endpoint } = await platform.setUp({ answer });
    await endpoint.change({
      url: `${receiver.url}?${marks[0]}`,
      headers: [{ name: marks[1], value: 'a' }],
      transform: `() => 'body' + '${marks[2].slice(4)}'`,
    });
    const ids = [randomUUID(), randomUUID()];
    await tenant.publishMany(2, (n) => ({ id: ids[n], subjects: [ids[n]] }));
    await eventually(() => receiver.requests.length, 2);
    await endpoint.change({ url: receiver.url, headers: [], transform: null });
    const settled = () => eventually(() => tenant.deliveries({ status: 'delivered' }), { length: 2 });
    // The audit log keeps who set a URL or a header, until the organization goes.
    const left = async ({ inAuditLog = false } = {}) => {
      let dump = await dumpPostgres(platform);
      if (!inAuditLog) dump = dump.replace(/^COPY \S+\.audit_entries .*?^\\\.$/gms, '');
      return marks.filter((mark) => dump.includes(mark));
    };
    return { tenant, receiver, endpoint, ids, marks, settled, left };
  }

  test.for(Object.entries(removals))('%s of their last attempt', async ([, remove], { expect }) => {
    const { tenant, ids, marks, settled, left } = await sendMarked();
    await settled();
    const delivery = await deliveryOf(tenant, ids[1]);
    const [attempt] = await attemptsOf(tenant, delivery);
    await remove(tenant, ids[0]);
    expect(await succeed(requestOf(tenant, delivery, attempt))).toMatchObject({
      url: expect.stringContaining(marks[0]),
      body: `"${marks[2]}"`,
    });
    expect(await left()).toEqual(marks);
    await remove(tenant, ids[1]);
    // A purge beside this one may have taken over the last step.
    await eventually(left, []);
  });

  test('with their organization, as does the URL of an endpoint that was deleted before', async ({
    expect,
  }) => {
    const { tenant, receiver, endpoint, marks, settled, left } = await sendMarked();
    await settled();
    await endpoint.change({ url: `${receiver.url}?${marks[0]}` });
    await succeed(tenant.delete(endpoint.path));
    await succeed(platform.admin.delete(`/v1/admin/organizations/${tenant.organization.id}`));
    await purgeNow();
    expect(await eventually(() => left({ inAuditLog: true }), [])).toEqual([]);
  });

  test('with an erasure while they are in flight', async ({ expect }) => {
    const held = heldAnswer();
    const { tenant, ids, left } = await sendMarked(held);
    for (const subject of ids) await succeed(tenant.post('/v1/erasures', { subject }));
    held.release(200);
    // On a busy machine the attempts may time out instead.
    await eventually(() => tenant.deliveries({ status: 'delivering' }), { length: 0 });
    const [delivery] = await tenant.deliveries();
    const [attempt] = await attemptsOf(tenant, delivery);
    expect(attempt).toMatchObject({ cause: 'publish', url: null, request: 'erased' });
    expect(await requestOf(tenant, delivery, attempt)).toMatchObject(GONE);
    expect(await left()).toEqual([]);
  });
});

test('a ping is signed and sent as it is to a live endpoint that is off, but not behind a source', async ({
  expect,
}) => {
  const [tenant, receiver] = await Promise.all([
    platform.createTenant({ environment: 'live' }),
    platform.startReceiver(),
  ]);
  const rules = { filter: { 'data.n': 1 }, transform: '(body) => body.a.b' };
  const endpoint = await tenant.addEndpoint(receiver, { ...rules, profile: 'standard', isActive: false });
  expect(await run(tenant, 'ping', endpoint.id, '--wait')).toMatchObject({
    code: 0,
    stdout: 'The receiver answered 200.',
  });
  const [{ text, headers }] = receiver.requests;
  expect(new Webhook(endpoint.secret).verify(text, headers)).toMatchObject({
    type: 'webhook.ping',
    data: { endpointId: endpoint.id },
  });
  const [logged, received] = await loggedAndReceived(tenant, (await tenant.deliveries())[0], receiver);
  expect(logged).toEqual(received);

  const behind = await (await addSource(tenant)).addEndpoint(receiver);
  expect(await tenant.post(`${behind.path}/ping`)).toMatchObject({
    status: 409,
    body: { error: { code: 'endpoint_has_source' } },
  });
  expect(await succeed(tenant.get(`/v1/events/${headers['webhook-id']}`))).toMatchObject({
    deliveries: [{ isPing: true }],
    otherEndpoints: [],
  });
  await expectBalancedBooks(platform);
});
