import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ROUTES } from '../../api/route-table.ts';
import { withId } from '../../client/event-ids.ts';
import { Hookwright, HookwrightError, RawJson } from '../../client/hookwright.ts';
import { readJson, writeJson } from '../../client/raw-json.ts';
import { clientSource } from '../../scripts/client-source.ts';
import { hang, startReceiver } from '../support/receiver.ts';

const event = { type: 'member.created', data: {} };
const json = (status, body, headers) => (_, response) =>
  void response.writeHead(status, headers).end(JSON.stringify(body));
const cut = (_, response) => void response.destroy();

/** A server that gives these answers in turn, and the last from then on. */
async function serving({ onTestFinished }, answers, options) {
  const server = await startReceiver({
    answer: (...exchange) => (answers[server.requests.length - 1] ?? answers.at(-1))(...exchange),
  });
  onTestFinished(server.close);
  return {
    requests: server.requests,
    client: new Hookwright({ url: new URL(server.url).origin, key: 'k', ...options }),
  };
}

test('the client is that of the route table', () => {
  for (const [path, text] of Object.entries(clientSource(ROUTES))) {
    const committed = readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
    expect(committed === text, `${path} is out of date: run npm run generate`).toBe(true);
  }
  const names = ROUTES.filter(({ path }) => path.startsWith('/v1/')).map(({ name }) => name);
  expect(names.filter((name) => !(name in Hookwright.prototype))).toEqual([]);
});

test.concurrent.for([
  ['an event', (client) => client.publishEvent(event)],
  ['a batch', (client) => client.publishEvents({ events: [event, new RawJson(JSON.stringify(event))] })],
])('%s is tried again with the same ids', async ([, publish], context) => {
  const { client, requests } = await serving(context, [
    json(429, {}, { 'retry-after': '1' }),
    cut,
    json(202, { ok: 1 }),
  ]);
  context.expect(await publish(client)).toEqual({ ok: 1 });
  context.expect(requests.map(({ text }) => text)).toEqual(Array(3).fill(requests[0].text));
  context.expect(requests[1].at - requests[0].at).toBeGreaterThanOrEqual(990);
  for (const { id } of requests[0].json.events ?? [requests[0].json])
    context.expect(id).toMatch(/^.{14}7.{21}$/);
  context.expect(event).not.toHaveProperty('id');
});

test.concurrent('under an idempotency key, every try has the key, and no event gets an id', async (context) => {
  const { client, requests } = await serving(context, [cut, json(202, {})]);
  await client.publishEvent(event, { idempotencyKey: 'k 1' });
  await client.publishEvents({ events: [event] }, { idempotencyKey: 'k 2' });
  context.expect(requests.map(({ headers, json }) => [headers['idempotency-key'], json])).toEqual([
    ['k 1', event],
    ['k 1', event],
    ['k 2', { events: [event] }],
  ]);
  for (const idempotencyKey of ['', 'a\nb', '山'])
    await context
      .expect(client.publishEvent(event, { idempotencyKey }))
      .rejects.toMatchObject({ code: 'bad_call' });
});

test.concurrent('a timeout is tried again, up to the limit', async (context) => {
  const retried = [];
  const { client } = await serving(context, [hang], {
    timeoutMs: 50,
    retries: 1,
    onRetry: ({ code }) => retried.push(code),
  });
  await context
    .expect(client.publishEvent(event))
    .rejects.toMatchObject({ code: 'timeout', transient: true });
  context.expect(retried).toEqual(['timeout']);
});

test.concurrent('a call that is not safe to repeat is made once, and so is a refused one', async (context) => {
  const refusal = { code: 'invalid', message: 'No.', field: 'type' };
  const { client, requests } = await serving(context, [
    json(503, {}),
    cut,
    json(422, { error: refusal }),
    json(302, '', { location: '/x' }),
  ]);
  const failure = (call) => call.catch((error) => error);
  context.expect(await failure(client.createEndpoint({ url: 'x' }))).toMatchObject({ status: 503 });
  context.expect(await failure(client.replayDelivery('d'))).toMatchObject({ code: 'connection_failed' });
  context.expect(await failure(client.publishEvent(event))).toMatchObject({ ...refusal, status: 422 });
  context.expect(await failure(client.listEvents())).toMatchObject({ code: 'bad_answer', status: 302 });
  context.expect(await failure(client.deleteEndpoint('..'))).toBeInstanceOf(HookwrightError);
  context.expect(requests).toHaveLength(4);
});

test.concurrent('any call is made again after a 429', async (context) => {
  const { client, requests } = await serving(context, [json(429, {}), json(201, { id: 'e' })]);
  context.expect(await client.createEndpoint({ url: 'x' })).toEqual({ id: 'e' });
  context.expect(requests).toHaveLength(2);
});

test.concurrent('a signal ends the pause between tries', async (context) => {
  const stopping = new AbortController();
  const { client } = await serving(context, [json(503, {}, { 'retry-after': '60' })]);
  const call = client.getEndpoint('e', { signal: stopping.signal, onRetry: () => stopping.abort() });
  await context.expect(call).rejects.toMatchObject({ code: 'aborted' });
});

test.concurrent('a list is one page when awaited, and all pages when iterated', async (context) => {
  const first = json(200, { data: [1, 2], nextCursor: 'c' });
  const { client, requests } = await serving(context, [
    first,
    first,
    json(200, { data: [], nextCursor: 'd' }),
    json(200, { data: [3], nextCursor: null }),
  ]);
  const list = client.listAttempts('a/b', { limit: 2 });
  context.expect(await list).toEqual({ data: [1, 2], nextCursor: 'c' });
  context.expect(await Array.fromAsync(list)).toEqual([1, 2, 3]);
  context.expect(requests[2].path).toBe('/v1/webhook-deliveries/a%2Fb/attempts?limit=2&cursor=c');
});

test('raw JSON goes out and comes back as it was written', async () => {
  expect(writeJson({ data: new RawJson('{"b":1.10,"1":"$&"}'), n: 12345678901234567890n })).toBe(
    '{"data":{"b":1.10,"1":"$&"},"n":12345678901234567890}',
  );
  expect(() => new RawJson('{},"tenantId":"other"')).toThrow(SyntaxError);
  await fc.assert(
    fc.property(fc.dictionary(fc.string(), fc.jsonValue()), fc.nat(2), (value, indent) => {
      const data = JSON.stringify({ ...value, 'a"\\,:]': '}' }, null, indent).replace(
        '{',
        '{"long":12345678901234567890,',
      );
      const page = readJson(`{"data": [ 1, {"id":"}", "data" : ${data} } ]}`);
      expect(RawJson.of(page.data[1].data).text).toBe(data);
    }),
    { seed: 1 },
  );
});

test('a raw event gets an id only where it has none', () => {
  const named = (text) => withId(new RawJson(text)).text.replace(/[\da-f-]{36}/, 'NEW');
  expect(named('{}')).toBe('{"id":"NEW"}');
  expect(named('{"data":{"id":1.0}}')).toBe('{"id":"NEW","data":{"id":1.0}}');
  expect(named('{"a":1,"id": null }')).toBe('{"a":1,"id":"NEW"}');
  expect(named('{"\\u0069d":"mine"}')).toBe('{"\\u0069d":"mine"}');
});
