import { randomUUID } from 'node:crypto';
import { describe, test } from 'vitest';
import { enterPortal, signInAsOperator } from '../portal/portal-kit.ts';
import { succeed } from '../support/api-client.ts';
import { dumpPostgres } from '../support/dump-postgres.ts';
import { dumpRedis } from '../support/dump-redis.ts';
import {
  acceptedIds,
  act,
  attemptsOf,
  deliveryOf,
  eventually,
  expectBalancedBooks,
  heldAnswer,
  setGate,
  statusCounts,
} from '../support/engine.ts';
import { usePlatform } from '../support/platform.ts';

const platform = usePlatform();
const subjects = ['anna'];
const erase = (tenant, subject = 'anna') => succeed(tenant.post('/v1/erasures', { subject }));
const gone = { status: 410, body: { error: { code: 'gone' } } };

const echo = (status) => (request, response) => void response.writeHead(status).end(request.body);

/** Everything that the API says about a tenant's events. */
async function dumpApi(tenant) {
  const deliveries = await tenant.deliveries();
  const events = await tenant.all('/v1/events');
  const paths = [
    '/v1/event-feed',
    '/v1/incidents',
    '/v1/webhook-endpoints',
    '/v1/outbound-webhooks',
    ...events.map(({ id }) => `/v1/events/${id}`),
    ...deliveries.flatMap(({ id }) => [
      `/v1/webhook-deliveries/${id}`,
      `/v1/webhook-deliveries/${id}/attempts`,
    ]),
  ];
  const answers = await Promise.all([
    ...paths.map((path) => succeed(tenant.get(path))),
    ...['/v1/admin/backlog', '/v1/admin/incidents'].map((path) => succeed(platform.admin.get(path))),
  ]);
  return JSON.stringify([deliveries, events, answers]);
}

/** The portal's pages about an event, as its tenant and the operator see them. */
async function dumpPortal(tenant, eventId) {
  const [portal, operator] = await Promise.all([enterPortal(tenant), signInAsOperator(platform)]);
  const eventPath = `/event?id=${eventId}`;
  const paths = [
    ...['', '/events', '/deliveries', '/incidents', eventPath],
    ...(await tenant.deliveries({ eventId })).flatMap(({ id, endpointId }) => [
      `/deliveries/${id}`,
      `/deliveries/${id}/request`,
      `/endpoints/${endpointId}`,
    ]),
  ];
  const pages = await Promise.all([...paths.map((path) => portal.get(path)), operator.get(eventPath)]);
  return pages.map(({ text }) => text).join();
}

describe.concurrent('erasure', { timeout: 180_000 }, () => {
  test('leaves the marker in no dump, answer or page, and member.deleted is still delivered', async ({
    expect,
  }) => {
    const marker = `marker-${randomUUID()}`;
    const held = heldAnswer();
    const { tenant } = await platform.setUp({ answer: echo(200) });
    const add = async (answer, options = {}) => {
      const receiver = await platform.startReceiver({ answer });
      return {
        receiver,
        endpoint: await tenant.addEndpoint(receiver, { retrySchedule: [3600], ...options }),
      };
    };
    await add(echo(500), { transform: '(body) => [body]' });
    await add(echo(500), { retrySchedule: [0.1] });
    await add(200, { isActive: false });
    const transformed = await add(200, { transform: '(body) => { throw new Error(body.data.note); }' });
    const slow = await add(async (request, response) => echo(await held())(request, response));
    const paused = await add(200, { paused: true, eventTypes: ['member.created', 'member.deleted'] });
    const note = { note: marker };
    const event = await tenant.publish({
      subjects: ['shop', 'anna'],
      data: note,
      changes: note,
      client: marker,
    });
    const before = await tenant.publish({ type: 'member.deleted', subjects, data: { memberId: 'anna' } });
    await eventually(() => statusCounts(tenant), { delivered: 1, failed: 2, abandoned: 1, delivering: 1 });
    expect((await transformed.endpoint.read()).lastError).toContain(marker);
    expect(await dumpPostgres(platform)).toContain(marker);
    expect(await dumpApi(tenant)).toContain(marker);
    expect(await dumpPortal(tenant, event.id)).toContain(marker);
    const redisBefore = await dumpRedis(platform);

    expect(await erase(tenant)).toEqual({ subject: 'anna', erased: 1, spared: 1 });
    expect(await dumpApi(tenant)).not.toContain(marker);
    const after = await tenant.publish({ type: 'member.deleted', subjects, data: { memberId: 'anna' } });
    await paused.endpoint.change({ paused: false });
    held.release(500);
    await eventually(() => statusCounts(tenant), { delivered: 3, abandoned: 5 });

    expect(await dumpPostgres(platform)).not.toContain(marker);
    expect(await dumpApi(tenant)).not.toContain(marker);
    const pages = await dumpPortal(tenant, event.id);
    expect(pages).toContain('This event was erased');
    expect(pages).not.toContain(marker);
    const redis = redisBefore + (await dumpRedis(platform));
    expect(redis).toContain('deliveryId');
    expect(redis).not.toContain(marker);
    expect(platform.processes.map(({ output }) => output()).join()).not.toContain(marker);
    expect(acceptedIds(paused.receiver).sort()).toEqual([before.id, after.id].sort());
    expect(paused.receiver.requests.map(({ json }) => json.data)).toEqual(
      Array(2).fill({ memberId: 'anna' }),
    );
    expect(slow.receiver.requests).toHaveLength(1);

    const erased = { id: event.id, erased: true, data: null, changes: null, client: null };
    const trace = await succeed(tenant.get(`/v1/events/${event.id}`));
    expect(trace).toMatchObject({
      ...erased,
      subjects: ['shop', 'anna'],
      otherEndpoints: [{ reason: 'off' }],
    });
    expect(trace.deliveries).toMatchObject(
      Array(6).fill({ erased: true, responseBody: null, lastError: null }),
    );
    expect((await succeed(tenant.get('/v1/event-feed'))).data[0]).toMatchObject(erased);
    await expectBalancedBooks(platform);
  });

  test('reaches every event of the subject, and no other subject or tenant', async ({ expect }) => {
    const [tenant, other] = await Promise.all([platform.createTenant(), platform.createTenant()]);
    await tenant.publishMany(900, (n) => ({ subjects: [n % 2 ? 'anna' : 'Anna'], data: { n } }));
    await other.publish({ subjects });
    const settings = { HOOKWRIGHT_URL: platform.url, HOOKWRIGHT_KEY: tenant.token };
    expect(await platform.run(['erase', 'anna', '--yes'], settings)).toMatchObject({
      stdout: 'Events erased: 450. Spared: 0.',
    });
    expect(await erase(tenant)).toMatchObject({ erased: 450, spared: 0 });
    expect(await erase(tenant, `{"a",b}'`)).toMatchObject({ erased: 0, spared: 0 });
    const events = await tenant.all('/v1/events');
    expect(events.map(({ erased, data }) => [erased, data === null])).toEqual(
      events.map((event) => Array(2).fill(event.subjects[0] === 'anna')),
    );
    expect(await other.all('/v1/events')).toMatchObject([{ erased: false, data: {} }]);
    for (const body of [{}, { subject: '' }, { subject: 7 }, { subject: 'a\0' }]) {
      expect((await tenant.post('/v1/erasures', body)).body.error).toMatchObject({ field: 'subject' });
    }
  });

  test('replay, retry and send answer 410, recovery skips it, and its id is a duplicate', async ({
    expect,
  }) => {
    const { tenant, receiver, endpoint } = await platform.setUp({ answer: 500, retrySchedule: [0.1] });
    const event = { id: 'first', subjects, data: { a: 1 } };
    await tenant.publish(event);
    const delivery = await deliveryOf(tenant, 'first', { status: 'abandoned' });
    await endpoint.change({ isActive: false });
    await tenant.publish({ subjects });
    const kept = await tenant.publish();
    await erase(tenant);
    receiver.answer = 200;
    expect(await endpoint.change({ isActive: true })).toMatchObject({ missedEvents: 1 });

    expect(await act(tenant, delivery, 'replay')).toMatchObject(gone);
    expect(await act(tenant, delivery, 'retry')).toMatchObject(gone);
    expect(await tenant.post(`${endpoint.path}/send`, { eventId: 'first' })).toMatchObject(gone);
    expect(await tenant.publish(event)).toEqual({ id: 'first', deliveries: 0, duplicate: true });
    expect((await tenant.get('/v1/events/first')).body).toMatchObject({ erased: true, data: null });
    await succeed(tenant.post(`${endpoint.path}/recover`, {}));
    await deliveryOf(tenant, kept.id, { status: 'delivered' });
    await eventually(endpoint.read, { recovering: false });
    expect(await statusCounts(tenant)).toEqual({ abandoned: 1, delivered: 1 });
    expect(acceptedIds(receiver)).toEqual([kept.id]);
  });

  test('a probe passes over erased events', async ({ expect }) => {
    const { tenant, receiver, endpoint } = await platform.setUp({ answer: 500, retrySchedule: [0.1] });
    const ids = await tenant.publishMany(2, (n) => (n === 0 ? { subjects } : {}));
    await eventually(() => statusCounts(tenant), { abandoned: 2 });
    await erase(tenant);
    receiver.answer = 200;
    await setGate(
      platform,
      endpoint,
      `active = false, probe_at = now(), probe_until = now() + interval '1 h'`,
    );
    await eventually(endpoint.read, { isActive: true, recovering: false });
    expect(acceptedIds(receiver)).toEqual([ids[1]]);
  });

  test('an ordering key moves on past erased events', async ({ expect }) => {
    const answer = ({ json }) => (json.data.n === 0 ? 500 : 200);
    const { tenant, receiver } = await platform.setUp({ answer, ordered: true, retrySchedule: [3600] });
    const ids = await tenant.publishMany(5, (n) => ({
      orderingKey: 'k',
      data: { n },
      ...(n % 2 ? {} : { subjects }),
    }));
    await deliveryOf(tenant, ids[0], { status: 'failed' });
    await erase(tenant);
    await eventually(() => statusCounts(tenant), { delivered: 2, abandoned: 3 });
    expect(receiver.eventIds()).toEqual([ids[0], ids[1], ids[3]]);
    expect(await tenant.all('/v1/incidents')).toEqual([]);
  });

  test.for([
    [200, 'delivered'],
    [500, 'abandoned'],
  ])(
    'a last attempt in flight that ends in %i keeps no excerpt and raises no alert',
    async ([code, status], { expect }) => {
      const held = heldAnswer();
      const answer = async (request, response) =>
        receiver.requests.length === 1 ? 500 : echo(await held())(request, response);
      const { tenant, receiver } = await platform.setUp({ answer, retrySchedule: [0.1] });
      const { id } = await tenant.publish({ subjects });
      await eventually(() => receiver.requests.length, 2);
      await erase(tenant);
      held.release(code);
      const attempts = await attemptsOf(tenant, await deliveryOf(tenant, id, { status }));
      expect(attempts[1]).toMatchObject({ responseStatus: code, responseBody: null, error: null });
      expect(await tenant.all('/v1/incidents')).toEqual([]);
    },
  );

  test.for([
    ['whose lease expires', `lease_until = now() - interval '1 s'`],
    ['whose claim is undone', `lease = null, lease_until = null, job_number = nextval('work_numbers')`],
  ])('a delivery %s is not sent again', async ([, assignments], { expect }) => {
    const held = heldAnswer();
    const { tenant, receiver } = await platform.setUp({ answer: held });
    const { id } = await tenant.publish({ subjects });
    await eventually(() => receiver.requests.length, 1);
    await erase(tenant);
    const delivery = await deliveryOf(tenant, id, { status: 'delivering' });
    await platform.sql(`update open_deliveries set ${assignments} where delivery_id = $1`, [delivery.id]);
    await deliveryOf(tenant, id, { status: 'abandoned' });
    held.release(200);
    expect(receiver.requests).toHaveLength(1);
    await expectBalancedBooks(platform);
  });

  test('erasures that race with attempts leave nothing behind', async ({ expect }) => {
    const { tenant, receiver } = await platform.setUp({ answer: echo(200), ordered: true });
    await tenant.publishMany(400, (n) => ({ subjects: [`s${n % 20}`], orderingKey: `k${n % 33}` }));
    await eventually(() => receiver.requests.length > 0, true);
    for (let n = 0; n < 20; n++) await erase(tenant, `s${n}`);
    const settled = ({ status }) => status === 'delivered' || status === 'abandoned';
    await eventually(async () => (await tenant.deliveries()).every(settled), true);
    expect((await tenant.deliveries()).filter(({ responseBody }) => responseBody !== null)).toEqual([]);
    expect(receiver.requests.filter(({ json }) => json.data === null)).toEqual([]);
    await expectBalancedBooks(platform);
  });

  test('survivesErasure outlasts a PUT without it and retirement', async ({ expect }) => {
    const path = '/v1/admin/event-types/account.closed';
    const tenant = await platform.createTenant();
    const put = async (body) => (await succeed(platform.admin.put(path, body))).survivesErasure;
    expect([await put({}), await put({ survivesErasure: true }), await put({})]).toEqual([false, true, true]);
    const spared = (await tenant.all('/v1/event-types')).filter((type) => type.survivesErasure);
    expect(spared.map(({ name }) => name)).toEqual(['account.closed', 'member.deleted']);
    await tenant.publish({ type: 'account.closed', subjects });
    await succeed(platform.admin.delete(path));
    expect(await erase(tenant)).toMatchObject({ erased: 0, spared: 1 });
    expect(await put({ survivesErasure: false })).toBe(false);
    expect(await erase(tenant)).toMatchObject({ erased: 1, spared: 0 });
  });
});
