import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Webhook } from 'standardwebhooks';
import { describe, expect, test } from 'vitest';
import { findFreePort } from '../../cli/dev/free-port.ts';
import { succeed } from '../support/api-client.ts';
import { act, afterSweep, delayedJobOf, deliveryOf, eventually, setGate } from '../support/engine.ts';
import { usePlatform } from '../support/platform.ts';

const platform = usePlatform();
const type = 'kustomer.customer.update';
const KUSTOMER = { profile: 'kustomer', eventTypes: [type] };

async function deliver(tenant, receiver) {
  await deliveryOf(tenant, (await tenant.publish()).id, { status: 'delivered' });
  return receiver.requests.at(-1);
}

const verify = (secret, { text, headers }) => new Webhook(secret).verify(text, headers);

describe.concurrent('profiles', () => {
  test.for([
    ['kustomer-receiver.mjs', process.execPath, 'kustomer'],
    ['kustomer-receiver.py', 'python3', 'kustomer'],
    ['standard-receiver.mjs', process.execPath, 'standard'],
  ])(
    '%s verifies real deliveries, knows a repeat and rejects another secret',
    async ([file, program, profile], context) => {
      const [tenant, PORT] = await Promise.all([platform.createTenant(), findFreePort()]);
      const endpoint = await tenant.addEndpoint(
        { url: `http://127.0.0.1:${PORT}/` },
        { profile, eventTypes: [type] },
      );
      const env = { PATH: process.env.PATH, PORT, WEBHOOK_SECRET: endpoint.secret };
      const child = spawn(program, [`examples/${file}`], { env });
      context.onTestFinished(() => child.kill());
      const lines = [];
      createInterface(child.stdout).on('line', (line) => lines.push(line));
      await once(child.stderr, 'data');

      const { id } = await tenant.publish({ type, data: { name: 'Åsa 山田 👩‍👩‍👧 \0' } });
      await succeed(act(tenant, await deliveryOf(tenant, id, { status: 'delivered' }), 'replay'));
      await eventually(() => lines, [`${id} verified ${type}`, `${id} duplicate ${type}`]);
      await endpoint.change({ rotateSecret: true });
      await deliveryOf(tenant, (await tenant.publish({ type })).id, { responseStatus: 401 });
      await eventually(() => lines[2], 'rejected');
    },
  );

  test('a kustomer body has its fields in order, with data and changes byte for byte', async () => {
    const { tenant, receiver } = await platform.setUp(KUSTOMER);
    const data = '{ "type":"customer", "id":"c1", "attributes":{"n":12345678901234567890} }';
    const changes =
      '{"attributes": {"z":{"op":"replace","before":1.10,"after":1E3},\n"1":{"after":"\\u00e5\\u0000"}}}';
    const head = `"type":"${type}","occurredAt":"2026-03-01T13:00:00+01:00","data":${data}`;
    await succeed(tenant.post('/v1/events', `{"id":"a",${head},"changes":${changes},"client":"web"}`));
    await deliveryOf(tenant, 'a', { status: 'delivered' });
    await succeed(tenant.post('/v1/events', `{"id":"b",${head}}`));
    await deliveryOf(tenant, 'b', { status: 'delivered' });

    const start = `"name":"${type}","org":"${tenant.id}","partition":"${tenant.id}","data":${data},"createdAt":"2026-03-01T12:00:00.000Z"`;
    const end = `"persist":true,"orgName":"${tenant.organization.name}"`;
    expect(receiver.requests.map(({ text }) => text)).toEqual([
      `{"id":"a",${start},"changes":${changes},${end},"client":"web"}`,
      `{"id":"b",${start},${end}}`,
    ]);
    const { headers } = receiver.requests[0];
    expect(headers).toMatchObject({ 'content-type': 'application/json', 'x-kustomer-webhook-event': type });
    expect(Object.keys(headers).join()).not.toMatch(/timestamp|custas/);
  });

  test('kustomer makes ten attempts over 80 minutes, and is then off', async () => {
    const { tenant, receiver, endpoint } = await platform.setUp({ ...KUSTOMER, answer: 500 });
    const queue = platform.queue();
    const { id } = await tenant.publish({ type });
    const gaps = [10, 20, 30, 60, 180, 300, 600, 1200, 2400].map((seconds) => seconds * 1000);
    expect(gaps.reduce((sum, gap) => sum + gap)).toBe(80 * 60_000);
    for (const [index, gap] of gaps.entries()) {
      const job = await delayedJobOf(queue, await deliveryOf(tenant, id, { attemptCount: index + 1 }));
      expect(job.delay).toBeGreaterThanOrEqual(gap);
      expect(job.delay).toBeLessThanOrEqual(gap + Math.min(gap / 10, 60_000));
      expect(await endpoint.read()).toMatchObject({ isActive: true, consecutiveFailures: index + 1 });
      await job.promote();
    }
    await deliveryOf(tenant, id, { status: 'abandoned', attemptCount: 10 });
    expect(receiver.requests).toHaveLength(10);
    expect(await endpoint.read()).toMatchObject({
      isActive: false,
      disabledReason: '10 attempts in a row failed.',
    });

    const path = `/v1/outbound-webhooks/${endpoint.id}`;
    const off = await succeed(tenant.get(path));
    expect(off.data.attributes).toMatchObject({ enabled: false, isError: true, consecutiveErrors: 10 });
    const on = await succeed(tenant.patch(path, { enabled: true }));
    expect(on.data.attributes).toMatchObject({ enabled: true, isError: false, consecutiveErrors: 0 });
  });

  test('standardwebhooks verifies with both secrets in an overlap, and with the new one after it', async () => {
    const { tenant, receiver, endpoint } = await platform.setUp({ profile: 'standard' });
    const first = await deliver(tenant, receiver);
    expect(Object.keys(verify(endpoint.secret, first))).toEqual(['type', 'timestamp', 'data']);

    const { secret } = await endpoint.change({ rotateSecret: true, overlapSeconds: 3600 });
    const during = await deliver(tenant, receiver);
    for (const either of [endpoint.secret, secret]) expect(verify(either, during)).toEqual(during.json);

    const anHourOn = `update endpoints set previous_secret_until = previous_secret_until - interval '1 hour' where id = $1`;
    await platform.sql(anHourOn, [endpoint.id]);
    const after = await deliver(tenant, receiver);
    expect(verify(secret, after)).toEqual(after.json);
    expect(() => verify(endpoint.secret, after)).toThrow('No matching signature');
  });

  test('a rotation without an overlap ends an earlier overlap too', async () => {
    const { tenant, receiver, endpoint } = await platform.setUp({ profile: 'standard' });
    await endpoint.change({ rotateSecret: true, overlapSeconds: 3600 });
    const { secret } = await endpoint.change({ rotateSecret: true });
    const request = await deliver(tenant, receiver);
    expect(request.headers['webhook-signature']).toMatch(/^v1,\S+$/);
    expect(verify(secret, request)).toEqual(request.json);
  });

  test('a secret or an overlap that the profile cannot use is refused', async () => {
    const { tenant, receiver, endpoint } = await platform.setUp(KUSTOMER);
    const secret = 'not base64, but long enough';
    const create = (profile) =>
      tenant.post('/v1/webhook-endpoints', { ...KUSTOMER, url: receiver.url, profile, secret });
    const answers = await Promise.all([
      create('kustomer'),
      create('standard'),
      tenant.patch(endpoint.path, { rotateSecret: true, secret }),
      tenant.patch(endpoint.path, { rotateSecret: true, overlapSeconds: 60 }),
    ]);
    expect(answers.map(({ body }) => body.error.field)).toEqual([
      'secret',
      'secret',
      'secret',
      'overlapSeconds',
    ]);
  });

  test('a 410 switches a standard endpoint off, and autoResume leaves it off', async () => {
    const { tenant, receiver, endpoint } = await platform.setUp({
      profile: 'standard',
      answer: 410,
      retrySchedule: [0.1],
    });
    const { id } = await tenant.publish();
    const gone = {
      isActive: false,
      autoResume: true,
      nextProbeAt: null,
      disabledReason: expect.stringContaining('410'),
    };
    await eventually(endpoint.read, gone);
    receiver.answer = 200;
    await endpoint.change({ autoResume: true });
    await afterSweep(platform);
    expect(await endpoint.read()).toMatchObject(gone);
    expect(receiver.requests).toHaveLength(1);

    await endpoint.change({ isActive: true });
    await deliveryOf(tenant, id, { status: 'delivered' });
  });

  test('a 410 to a probe ends the probing', async () => {
    const { tenant, receiver, endpoint } = await platform.setUp({
      profile: 'standard',
      answer: 500,
      retrySchedule: [],
    });
    await tenant.publishMany(20);
    await eventually(endpoint.read, { isActive: false, nextProbeAt: expect.any(String) });
    receiver.answer = 410;
    await setGate(platform, endpoint, 'probe_at = now()');
    await eventually(endpoint.read, {
      isActive: false,
      nextProbeAt: null,
      lastError: expect.stringContaining('410'),
    });
  });

  test.for(['custas', 'kustomer'])('to %s, a 410 is a failure like any other', async (profile) => {
    const { tenant, endpoint } = await platform.setUp({ profile, answer: 410, retrySchedule: [] });
    await deliveryOf(tenant, (await tenant.publish()).id, { responseStatus: 410 });
    expect(await endpoint.read()).toMatchObject({ isActive: true, consecutiveFailures: 1 });
  });
});
