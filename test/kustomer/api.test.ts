import { createHmac } from 'node:crypto';
import { Ajv2020 } from 'ajv/dist/2020.js';
import pg from 'pg';
import { describe, expect, test } from 'vitest';
import { succeed } from '../support/api-client.ts';
import { deliveryOf, eventually } from '../support/engine.ts';
import { usePlatform } from '../support/platform.ts';

const platform = usePlatform();
const type = 'kustomer.customer.update';
const WEBHOOKS = '/v1/outbound-webhooks';
const LOG = '/v1/logs/search/outbound-webhook';
const APP = '/v1/apps/shop';
const headers = [{ name: 'X-Key', value: 'header-value' }];

async function clientWith({ organization }, ...scopes) {
  const path = `/v1/admin/organizations/${organization.id}/api-keys`;
  return platform.client((await succeed(platform.admin.post(path, { environment: 'test', scopes }))).key);
}

/** `api` has this API's scope and no other. */
async function setUp(organization) {
  const [tenant, receiver] = await Promise.all([
    platform.createTenant(organization),
    platform.startReceiver(),
  ]);
  const api = await clientWith(tenant, 'org.permission.outbound_webhook');
  const hook = (name = 'Sync', fields = {}) => ({ name, url: receiver.url, events: [type], ...fields });
  return {
    tenant,
    receiver,
    api,
    hook,
    create: async (fields) => (await succeed(api.post(WEBHOOKS, hook('Sync', fields)))).data,
    install: async (...outboundWebhooks) => (await succeed(api.put(APP, { outboundWebhooks }))).data,
    async deliver() {
      await deliveryOf(tenant, (await tenant.publish({ type })).id, { status: 'delivered' });
      return receiver.requests.at(-1);
    },
  };
}

async function expectError(call, status, source) {
  const answer = await call;
  const error = { status: String(status), code: expect.any(String), detail: expect.any(String), source };
  expect([answer.status, answer.body]).toEqual([status, { errors: [error] }]);
  expect(answer.text).not.toMatch(/eventTypes|isActive/);
}

describe.concurrent('the Kustomer-compatible API', () => {
  test('a database that makes it wait is a JSON:API 503', async () => {
    const { tenant, api, hook } = await setUp();
    const holder = new pg.Client(platform.settings.DATABASE_URL);
    await holder.connect();
    await holder.query('begin');
    await holder.query('select from organizations where id = $1 for update', [tenant.organization.id]);
    await expectError(api.put(APP, { outboundWebhooks: [hook()] }), 503).finally(() => holder.end());
  });

  test('creates, shows, changes and deletes a webhook, whose token signs', async () => {
    const { api, receiver, hook, create, deliver } = await setUp();
    const created = await create({ headers });
    const { token, createdAt } = created.attributes;
    const { self } = created.links;
    expect(created).toEqual({
      type: 'outbound-webhook',
      id: expect.any(String),
      attributes: {
        ...hook(),
        headers: [{ name: 'X-Key' }],
        enabled: true,
        token: expect.stringMatching(/^[\da-f]{64}$/),
        consecutiveErrors: 0,
        isError: false,
        createdAt: expect.stringMatching(/Z$/),
        updatedAt: createdAt,
      },
      links: { self: `${WEBHOOKS}/${created.id}` },
    });
    expect(await succeed(api.get(self))).toEqual({ data: created });
    expect(await api.all(WEBHOOKS)).toEqual([created]);

    await succeed(api.patch(self, { headers: [{ name: 'x-key' }, { name: 'X-More', value: '2' }] }));
    const put = await succeed(api.put(self, hook('Renamed', { url: `${receiver.url}2` })));
    expect(put.data.attributes).toMatchObject({ name: 'Renamed', token });
    const request = await deliver();
    const signature = createHmac('sha256', token).update(request.body).digest('hex');
    expect(request).toMatchObject({
      path: '/hook2',
      headers: { 'x-key': 'header-value', 'x-more': '2', 'x-kustomer-webhook-signature': signature },
    });

    const off = await succeed(api.put(self, { enabled: false }));
    expect(off.data.attributes).toMatchObject({ name: 'Renamed', events: [type], enabled: false, token });

    expect((await api.delete(self)).status).toBe(204);
    await expectError(api.get(self), 404);
    expect((await create({ enabled: false })).attributes).toMatchObject({ enabled: false, isError: false });
  });

  test('takes all ten events that it lists', async () => {
    const { api, create } = await setUp();
    const { data: events } = await succeed(api.get(`${WEBHOOKS}/events`));
    expect(events.join(' ')).toMatch(
      /^(kustomer\.(customer|conversation|message|user|team)\.(create|update) ?){10}$/,
    );
    expect((await create({ events })).attributes.events).toEqual(events);
  });

  test('every error is JSON:API, under its own field names, as the OpenAPI document says', async () => {
    const { tenant, api, hook } = await setUp();
    for (const [fields, pointer] of [
      [{ events: [type, 'org.user.login'] }, '/events/1'],
      [{ events: ['member.created'] }, '/events/0'],
      [{ events: [] }, '/events'],
      [{ name: ' ' }, '/name'],
      [{ url: 'ftp://127.0.0.1/' }, '/url'],
      [{ token: 'my own token, long enough' }, '/token'],
      [{ headers: [{ name: 'x-kustomer-webhook-SIGNATURE', value: 'a' }] }, '/headers/0/name'],
    ]) {
      await expectError(api.post(WEBHOOKS, hook('Sync', fields)), 422, { pointer });
    }
    await expectError(api.post(WEBHOOKS, []), 422, { pointer: '' });
    await expectError(api.post(WEBHOOKS, '{'), 400);
    await expectError(api.post(WEBHOOKS, ' '.repeat(129 * 1024)), 413);
    await expectError(platform.client().get(LOG), 401);
    await expectError(platform.admin.get(LOG), 422, { header: 'x-tenant-id' });
    await expectError((await clientWith(tenant, 'webhooks:write')).delete(APP), 403);
    await expectError(api.get(`${LOG}?start=yesterday`), 422, { parameter: 'start' });
    const starter = await setUp({ plan: 'starter' });
    await expectError(starter.api.post(WEBHOOKS, hook()), 402);
    await expectError(starter.api.put(APP, { outboundWebhooks: [hook()] }), 402);

    const { paths, components } = await succeed(api.get('/openapi.json'));
    const ours = Object.keys(paths).filter((path) => /outbound-webhook|\/apps\//.test(path));
    const refs = ours
      .flatMap((path) => Object.values(paths[path]))
      .flatMap(({ responses }) => [responses['4XX'], responses[503]])
      .map(({ content }) => content['application/json'].schema.$ref);
    expect(new Set(refs)).toEqual(new Set(['#/components/schemas/JsonApiErrors']));
    expect(
      new Ajv2020().validate(components.schemas.JsonApiErrors, (await api.post(WEBHOOKS, {})).body),
    ).toBe(true);
  });

  test("other profiles' endpoints and those behind a source do not exist here", async () => {
    const { tenant, receiver, api, hook } = await setUp();
    const source = await succeed(
      tenant.post('/v1/sources', { name: 'Desk', profile: 'kustomer', secret: 's'.repeat(20) }),
    );
    const others = [
      await tenant.addEndpoint(receiver, { eventTypes: [type] }),
      await tenant.addEndpoint(receiver, { eventTypes: [type], sourceId: source.id }),
    ];
    const body = JSON.stringify({ id: 'from-source', name: type, data: {} });
    const signature = createHmac('sha256', 's'.repeat(20)).update(body).digest('hex');
    await succeed(
      platform
        .client()
        .post(new URL(source.url).pathname, body, { 'x-kustomer-webhook-signature': signature }),
    );
    await tenant.publish({ type });
    await eventually(() => tenant.deliveries({ status: 'delivered' }), { length: 2 });
    for (const { id } of others) {
      for (const [method, sent] of [['GET'], ['PUT', hook()], ['PATCH', {}], ['DELETE']]) {
        await expectError(api.call(method, `${WEBHOOKS}/${id}`, sent), 404);
      }
    }
    expect([await api.all(WEBHOOKS), await api.all(LOG)]).toEqual([[], []]);
  });

  test('no token or header value crosses a scope', async () => {
    const { tenant, receiver, api, create, deliver } = await setUp();
    const { id, attributes, links } = await create({ headers });
    await deliver();
    const [delivery] = await tenant.deliveries();
    const endpoint = `/v1/webhook-endpoints/${id}`;
    const elsewhere = await Promise.all([
      ...['/v1/webhook-endpoints', endpoint, `/v1/events/${delivery.eventId}`].map((path) =>
        succeed(tenant.get(path)),
      ),
      tenant.all(`/v1/webhook-deliveries/${delivery.id}/attempts`),
      succeed(tenant.patch(endpoint, { description: 'changed' })),
      platform.sql('select * from endpoints where id = $1', [id]),
      platform.processes.map(({ output }) => output()),
    ]);
    expect(JSON.stringify(elsewhere)).not.toMatch(new RegExp(`${attributes.token}|header-value`));
    await expectError((await clientWith(tenant, 'webhooks:read', 'webhooks:write')).get(links.self), 403);
    expect((await api.get(endpoint)).status).toBe(403);

    receiver.answer = (request, response) => void response.writeHead(400).end(request.headers['x-key']);
    await deliveryOf(tenant, (await tenant.publish({ type })).id, { responseStatus: 400 });
    const { secret } = await succeed(tenant.patch(endpoint, { rotateSecret: true }));
    const here = JSON.stringify([await api.all(LOG), await api.all(WEBHOOKS)]);
    expect(here).toContain(secret);
    expect(here).not.toContain('header-value');
  });

  test('header values do not follow a URL to another origin', async () => {
    const { api, hook, install } = await setUp();
    const [{ links }] = await install(hook('Sync', { headers }));
    const { url } = await platform.startReceiver();
    const named = { url, headers: [{ name: 'X-Key' }] };
    await expectError(api.patch(links.self, { url }), 422, { pointer: '/headers' });
    await expectError(api.put(links.self, hook('Sync', named)), 422, { pointer: '/headers/0/value' });
    await expectError(api.put(APP, { outboundWebhooks: [hook('Sync', named)] }), 422, {
      pointer: '/outboundWebhooks/0/headers/0/value',
    });
  });

  test('events that this scope cannot subscribe to cannot be redirected with it', async () => {
    const { tenant, receiver, api } = await setUp();
    const { id } = await tenant.addEndpoint(receiver, { profile: 'kustomer', description: 'Members' });
    const path = `${WEBHOOKS}/${id}`;
    await expectError(api.patch(path, { url: `${receiver.url}2` }), 403, { pointer: '/url' });
    await expectError(api.patch(path, { events: [type] }), 403, { pointer: '/events' });
    const { data } = await succeed(api.patch(path, { enabled: false }));
    expect(data.attributes).toMatchObject({ name: 'Members', enabled: false });
  });

  test("an app's webhooks that stay keep their tokens and their waiting deliveries", async () => {
    const { tenant, receiver, api, hook, create, install } = await setUp();
    const definition = { app: 'shop', version: '0.0.1', settings: { default: [] }, triggers: [{}] };
    const outboundWebhooks = [hook('stays', { headers }), hook('goes')];
    const [stays, goes] = (await succeed(api.put(APP, { ...definition, outboundWebhooks }))).data;
    const loose = await create({ name: 'goes', enabled: false });
    for (const { id } of [stays, goes])
      await succeed(tenant.patch(`/v1/webhook-endpoints/${id}`, { paused: true }));
    await tenant.publish({ type });

    const [added, kept] = await install(hook('new'), hook('stays', { url: `${receiver.url}2` }));
    expect(kept).toMatchObject({
      id: stays.id,
      attributes: { app: 'shop', token: stays.attributes.token, headers: [] },
    });
    expect(await api.all(WEBHOOKS)).toEqual([added, loose, kept]);
    await eventually(() => tenant.deliveries({ endpointId: goes.id }), [{ status: 'abandoned' }]);
    await succeed(tenant.patch(`/v1/webhook-endpoints/${stays.id}`, { paused: false }));
    await eventually(() => receiver.requests, [{ path: '/hook2' }]);

    await expectError(api.patch(kept.links.self, { name: 'other' }), 409, { pointer: '/name' });
    expect((await api.delete(APP)).status).toBe(204);
    expect(await api.all(WEBHOOKS)).toEqual([loose]);
    await expectError(api.delete(APP), 404);
  });

  test('a refused definition changes nothing, and one at the limit may swap webhooks', async () => {
    const { api, hook, create, install } = await setUp();
    await create();
    await install(hook('a'), hook('b'));
    const before = await api.all(WEBHOOKS);
    const changed = hook('a', { headers });
    const many = (count, prefix) => Array.from({ length: count }, (_, index) => hook(`${prefix}${index}`));
    for (const [outboundWebhooks, status, pointer] of [
      [undefined, 422, '/outboundWebhooks'],
      [[changed, hook('c'), hook('c ')], 422, '/outboundWebhooks/2/name'],
      [[changed, hook('c', { url: 'ftp://127.0.0.1/' })], 422, '/outboundWebhooks/1/url'],
      [
        [hook('c'), hook('a', { headers: [{ name: 'no-value' }] })],
        422,
        '/outboundWebhooks/1/headers/0/value',
      ],
      [[changed, ...many(99, 'c')], 409],
    ]) {
      await expectError(api.put(APP, { outboundWebhooks }), status, pointer && { pointer });
      expect(await api.all(WEBHOOKS)).toEqual(before);
    }
    await install(...many(99, 'c'));
    expect(await install(hook('d'), ...many(98, 'c'))).toHaveLength(99);
  });

  test('definitions that race are applied one after another', async () => {
    const { api, hook, install } = await setUp();
    const answers = await Promise.all(
      [1, 2, 3, 4, 5, 6].map((n) => install(hook('shared'), hook(`own ${n}`))),
    );
    expect(new Set(answers.map(([shared]) => shared.attributes.token)).size).toBe(1);
    const names = (await api.all(WEBHOOKS)).map(({ attributes }) => attributes.name);
    expect(names).toEqual([expect.stringMatching(/^own /), 'shared']);
  });

  test('the log says how each attempt and its delivery ended, by range and in pages', async () => {
    const { tenant, receiver, api, create } = await setUp();
    const statuses = [503, 200];
    receiver.answer = ({ path }) => (path === '/hook' ? statuses.shift() : 500);
    const [mended, broken] = [await create(), await create({ url: `${receiver.url}2` })];
    for (const { id } of [mended, broken])
      await succeed(tenant.patch(`/v1/webhook-endpoints/${id}`, { retrySchedule: [0.1] }));
    const { id: eventId } = await tenant.publish({ type });
    const all = await eventually(() => api.all(LOG), { length: 4 });
    const search = async (query) => (await api.all(`${LOG}?${query}`)).map(({ attributes }) => attributes);

    const shared = { webhookId: mended.id, webhookName: 'Sync', eventId, eventName: type, delivered: true };
    expect(await search(`webhookId=${mended.id}`)).toMatchObject([
      { ...shared, attempt: 2, status: 'success', responseStatus: 200, error: null },
      {
        ...shared,
        attempt: 1,
        status: 'failure',
        responseStatus: 503,
        error: expect.stringContaining('503'),
      },
    ]);
    expect(await search(`webhookId=${broken.id}`)).toMatchObject([
      { delivered: false },
      { delivered: false },
    ]);

    const move = 'update attempts set started_at = $1 where key = any($2)';
    await platform.sql(move, ['2026-03-01T12:00:00.123Z', all.slice(1).map(({ id }) => id)]);
    expect(await search('start=2026-03-01T13:00:00.123+01:00&end=2026-03-01 12:00:00.123Z')).toHaveLength(3);
    expect(await search('start=2026-03-01T12:00:00.124Z')).toEqual([all[0].attributes]);
    expect(await search('end=2026-03-01T12:00:00.122Z')).toEqual([]);
    await expectError(api.get(`${LOG}?start=2026-03-02T00:00Z&end=2026-03-01T00:00Z`), 422, {
      parameter: 'end',
    });

    const paged = [];
    for (let cursor = ''; cursor !== null; ) {
      const page = await succeed(api.get(`${LOG}?limit=1${cursor && `&cursor=${cursor}`}`));
      paged.push(...page.data);
      cursor = page.nextCursor;
    }
    expect(paged).toEqual(await api.all(LOG));
    expect(await (await setUp()).api.all(LOG)).toEqual([]);
  });
});

test('a retired event is refused under the name events', async () => {
  const { api, hook } = await setUp();
  await succeed(platform.admin.delete('/v1/admin/event-types/kustomer.team.update'));
  await expectError(api.post(WEBHOOKS, hook('Sync', { events: [type, 'kustomer.team.update'] })), 422, {
    pointer: '/events/1',
  });
});
