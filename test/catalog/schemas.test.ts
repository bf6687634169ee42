import { describe, expect, test } from 'vitest';
import { compileSchema } from '../../src/catalog/compile-schema.ts';
import { noPersonalDataSchema } from '../../src/catalog/sets/no-personal-data.ts';
import { refusalFrom } from '../support/refusal-from.ts';

const compile = (schema) => compileSchema(JSON.stringify(schema));
const of = (property, rest = {}) => ({ ...rest, properties: { a: property } });
const number = { type: 'number' };

describe('schemas as people bring them', () => {
  test.each([
    [
      'draft 07',
      of({ items: [number] }, { $schema: 'http://json-schema.org/draft-07/schema#' }),
      [1],
      ['x'],
      'data.a.0',
    ],
    [
      'draft 07 by https',
      of(number, { $schema: 'https://json-schema.org/draft-07/schema' }),
      1,
      'x',
      'data.a',
    ],
    [
      '2019-09',
      of({ unevaluatedProperties: false }, { $schema: 'https://json-schema.org/draft/2019-09/schema' }),
      {},
      { b: 1 },
      'data.a.b',
    ],
    [
      '2020-12',
      of({ prefixItems: [number] }, { $schema: 'https://json-schema.org/draft/2020-12/schema' }),
      [1],
      ['x'],
      'data.a.0',
    ],
    ['an old tuple with no draft named', of({ items: [number] }), [1], ['x'], 'data.a.0'],
    [
      'unknown keywords and formats',
      of({ type: 'string', format: 'sku', id: 'a', 'x-note': 1 }),
      'x',
      1,
      'data.a',
    ],
    ['a known format', of({ format: 'date' }), '2026-01-31', 'soon', 'data.a'],
    ['a pattern with needless escapes', of({ pattern: '^\\_\\-$' }), '_-', 'x', 'data.a'],
    ['cents', of({ multipleOf: 0.01 }), 19.99, 19.995, 'data.a'],
    ['a local $ref', of({ $ref: '#/definitions/n' }, { definitions: { n: number } }), 1, 'x', 'data.a'],
    ['$async', of(number, { $async: true }), 1, 'x', 'data.a'],
    ['an inherited name', of({ required: ['constructor'] }), { constructor: 1 }, {}, 'data.a.constructor'],
    ['a slash in a name', of({ additionalProperties: number }), {}, { 'b/c~': 'x' }, 'data.a.b/c~'],
    [
      'a nullable object',
      of({ anyOf: [{ type: 'object', required: ['b'] }, { type: 'null' }] }),
      null,
      {},
      'data.a.b',
    ],
  ])('%s', (_, schema, good, bad, field) => {
    const check = compile(schema);
    check({ a: good }, 'data');
    const refusal = refusalFrom(() => check({ a: bad }, 'data'));
    expect(refusal.field).toBe(field);
    expect(refusal.message.startsWith(`${field} `)).toBe(true);
  });

  test('two schemas may share an $id', () => {
    const $id = 'https://example.com/event.json';
    const [first, second] = [compile({ $id, required: ['a'] }), compile({ $id, required: ['b'] })];
    expect(refusalFrom(() => first({ b: 1 }, 'data')).message).toBe('data.a is required.');
    expect(refusalFrom(() => second({ a: 1 }, 'data')).message).toBe('data.b is required.');
  });

  test.each([
    [of({ type: 'text' }), 'schema.properties.a.type', 'must be one of'],
    [of({ required: true }), 'schema.properties.a.required', 'must be of type array'],
    [{ $schema: 'http://json-schema.org/draft-04/schema#' }, 'schema.$schema', 'draft 07'],
    [{ $schema: { toString: 1 } }, 'schema.$schema', 'draft 07'],
    [{ $ref: 'https://example.com/other.json' }, 'schema', 'no other is fetched'],
    [{ $ref: '#' }, 'schema', 'refers to itself'],
    [of({ pattern: '(' }), 'schema', 'regular expression'],
    [of({ $async: true, ...number }), 'schema', 'async'],
  ])('%j is refused', (schema, field, cause) => {
    expect(refusalFrom(() => compile(schema))).toMatchObject({
      field,
      message: expect.stringContaining(cause),
    });
  });

  test('a loop that only some data reaches is a refusal and not a crash', () => {
    const loop = { $ref: '#/$defs/loop' };
    const check = compile(of(loop, { $defs: { loop: { allOf: [loop], minimum: 1 } } }));
    expect(refusalFrom(() => check({ a: 1 }, 'data')).message).toContain('refers to itself');
  });
});

describe('the rule against personal data', () => {
  const check = compile(noPersonalDataSchema());

  test.each([
    ...[
      'email',
      'Email',
      'EMAIL',
      'e-mail',
      'emailAddress',
      'email_address',
      'E-mail Address',
      'customerEmail',
    ],
    ...[
      'phone',
      'phoneNumber',
      'phone_number',
      'phone2',
      'mobile',
      'mobilePhone',
      'telephone',
      'billing_phone',
    ],
    ...['personnummer', 'personNummer', 'ssn'],
  ])('refuses text in %s at any depth, and says why without quoting it', (name) => {
    const { field, message } = refusalFrom(() =>
      check({ list: [[{ member: { [name]: 'hunter2' } }]] }, 'data'),
    );
    expect(field).toBe(`data.list.0.0.member.${name}`);
    expect(message).toContain(`${field} is personal data`);
    expect(message).not.toContain('hunter2');
  });

  test.each([
    [{ emails: ['a@example.com'] }, 'data.emails.0'],
    [{ email: { phone: '0701234567' } }, 'data.email.phone'],
    [JSON.parse('{"__proto__":{"email":"a@example.com"}}'), 'data.__proto__.email'],
  ])('finds it in %j', (data, field) => {
    expect(refusalFrom(() => check(data, 'data')).field).toBe(field);
  });

  test.each([
    { consent: { email: true, phone: null, mobile: { status: 'granted' } } },
    { channel: 'email', changedFields: ['email', 'phone'] },
    { emailId: 'e1', phoneVerifiedAt: 'today', addressHint: 'a***@e***.com', maskedEmail: 'a***' },
    { voicemail: 'on', microphone: 'off', automobile: 'red', hotel: 'Grand' },
    JSON.parse(`${'{"email":['.repeat(49)}${']}'.repeat(49)}`),
  ])('accepts case %#', (data) => {
    expect(() => check(data, 'data')).not.toThrow();
  });
});
