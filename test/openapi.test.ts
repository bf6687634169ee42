import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020.js';
import ajvFormats from 'ajv-formats';
import { beforeAll, expect, test } from 'vitest';
import { ROUTES } from '../api/route-table.ts';
import { succeed } from './support/api-client.ts';
import { answerChecker } from './support/documented-answers.ts';
import { usePlatform } from './support/platform.ts';

const platform = usePlatform({ workers: 0 });
const ajv = ajvFormats(new Ajv2020({ allowUnionTypes: true }));
let document;
let operations;
beforeAll(async () => {
  document = await succeed(platform.client().get('/openapi.json'));
  operations = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.values(methods).map((operation) => ({ path, ...operation })),
  );
});

const schemaOf = (part) => part?.content?.['application/json'].schema;

test('is valid by the OpenAPI 3.1 schema', async () => {
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');
});

// The test kit's client makes this check of every answer, and the route table's test calls every route.
test('an answer that departs from it is caught', async () => {
  const check = answerChecker(JSON.stringify(document));
  const path = '/v1/event-types';
  const real = await platform.admin.get(path);
  const withFirst = (fields) => ({
    ...real,
    body: { ...real.body, data: [{ ...real.body.data[0], ...fields }] },
  });
  check('GET', path, withFirst({}));
  expect(() => check('GET', path, withFirst({ extra: 1 }))).toThrow('additional properties');
  expect(() => check('GET', path, withFirst({ name: undefined }))).toThrow('required property');
  expect(() => check('GET', path, withFirst({ name: 1 }))).toThrow('must be string');
  expect(() => check('GET', path, { ...real, status: 202 })).toThrow('no such status');
  expect(() => check('GET', path, { ...real, status: 404 })).toThrow("required property 'error'");
  expect(() => check('GET', '/v1/other', real)).toThrow('no such call');
});

test('has each route once, with its path parameters and with valid schemas', () => {
  expect(document).toMatchObject({ openapi: '3.1.0', servers: [{ url: platform.url }] });
  expect(operations.map(({ operationId }) => operationId).sort()).toEqual(
    [...new Set(ROUTES.map(({ name }) => name))].sort(),
  );
  for (const { path, parameters, requestBody, responses } of operations) {
    const inPath = parameters.filter((parameter) => parameter.in === 'path').map(({ name }) => `{${name}}`);
    expect(inPath).toEqual(path.match(/\{\w+\}/g) ?? []);
    const successes = Object.entries(responses).filter(([status]) => status.startsWith('2'));
    const bodies = [requestBody, ...successes.map(([, response]) => response)].flatMap(
      (part) => schemaOf(part) ?? [],
    );
    for (const schema of [...bodies, ...parameters.map(({ schema }) => schema)]) {
      expect(() => ajv.compile(schema), path).not.toThrow();
    }
  }
});

test('describes what the API really takes and answers', async () => {
  const { tenant, endpoint } = await platform.setUp();
  const { id } = await tenant.publish();
  const calls = [
    [
      platform.admin,
      'post',
      '/v1/admin/organizations',
      { name: 'Acme', allowPrivateTargets: ['10.0.0.0/8'] },
    ],
    [platform.admin, 'get', '/v1/admin/organizations'],
    [
      platform.admin,
      'post',
      '/v1/admin/organizations/{id}/api-keys',
      { environment: 'test', scopes: ['events:write'] },
      tenant.organization.id,
    ],
    [platform.admin, 'put', '/v1/admin/event-types/{name}', { schema: {}, example: { a: 1 } }, 'order.paid'],
    [tenant, 'get', '/v1/event-types'],
    [tenant, 'post', '/v1/events', { type: 'order.paid', data: {}, occurredAt: '2026-01-31T09:30:00Z' }],
    [tenant, 'get', '/v1/events/{id}', undefined, id],
    [tenant, 'patch', '/v1/webhook-endpoints/{id}', { paused: true }, endpoint.id],
    [tenant, 'get', '/v1/webhook-deliveries'],
  ];
  for (const [client, method, path, body, parameter] of calls) {
    const { requestBody, responses } = document.paths[path][method];
    const answer = await client.call(method.toUpperCase(), path.replace(/\{\w+\}/, parameter), body);
    if (body) expect(ajv.validate(schemaOf(requestBody), body), `${path} ${ajv.errorsText()}`).toBe(true);
    expect(ajv.validate(schemaOf(responses[answer.status]), answer.body), `${path} ${ajv.errorsText()}`).toBe(
      true,
    );
  }
  expect(ajv.validate(document.components.schemas.Error, (await tenant.post('/v1/events', {})).body)).toBe(
    true,
  );
});

test('shows times as date-time strings', () => {
  const time = { type: 'string', format: 'date-time' };
  const organization = schemaOf(document.paths['/v1/admin/organizations'].post.responses[201]);
  expect(organization.properties.createdAt).toEqual(time);
  const since = document.paths['/v1/events'].get.parameters.find(({ name }) => name === 'since');
  expect(since).toMatchObject({ in: 'query', required: false, schema: time });
});
