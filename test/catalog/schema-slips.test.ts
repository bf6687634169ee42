import { Ajv2020 } from 'ajv/dist/2020.js';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { contradictionIn } from '../../src/catalog/schemas/contradictions.ts';
import { idleKeywordsIn } from '../../src/catalog/schemas/idle-keywords.ts';
import { rootOf } from '../../src/catalog/schemas/subschemas.ts';
import { noPersonalDataSchema } from '../../src/catalog/sets/no-personal-data.ts';

const needing = (a) => ({ required: ['a'], properties: { a } });
const DRAFT_07 = 'http://json-schema.org/draft-07/schema#';

describe('a schema that no data can meet', () => {
  test.each([
    [false, 'schema'],
    [{ type: 'array' }, 'schema.type'],
    [{ type: ['string', 'null'] }, 'schema.type'],
    [{ enum: ['paid', []] }, 'schema.enum'],
    [{ const: null }, 'schema.const'],
    [{ not: {} }, 'schema.not'],
    [{ allOf: [{}, { type: 'array' }] }, 'schema.allOf.1.type'],
    [{ oneOf: [{ type: 'string' }, { type: 'array' }] }, 'schema.oneOf.0.type'],
    [{ $ref: '#/$defs/a~1b', $defs: { 'a/b': { type: 'array' } } }, 'schema.$defs.a/b.type'],
    [{ required: ['orderID'], properties: { orderId: {} }, additionalProperties: false }, 'schema.required'],
    [needing({ type: 'object', ...needing(false) }), 'schema.properties.a.properties.a'],
    [needing({ type: 'integer', minimum: 10, maximum: 1 }), 'schema.properties.a.minimum'],
  ])('%j is found at %s', (schema, field) => {
    expect(contradictionIn(rootOf(schema))).toEqual({ field, message: expect.stringContaining(`${field} `) });
  });

  test.each([
    true,
    { type: ['array', 'object'] },
    { anyOf: [{ type: 'array' }, {}] },
    { properties: { a: false } },
    needing({ type: 'array' }),
    needing({ type: 'integer', nullable: true, minimum: 10, maximum: 1 }),
    { required: ['a'], patternProperties: { a: {} }, additionalProperties: false },
    { allOf: [{ $id: 'b', $ref: '#/$defs/a', $defs: { a: {} } }], $defs: { a: false } },
    noPersonalDataSchema(),
  ])('case %# is not one', (schema) => {
    expect(contradictionIn(rootOf(schema))).toBeUndefined();
  });

  test('a long chain of alternatives that multiply is read without running out of time or stack', () => {
    const twice = (_, at) => [at, { anyOf: Array(2).fill({ $ref: `#/$defs/${at + 1}` }) }];
    const chain = (length) =>
      rootOf({
        $ref: '#/$defs/0',
        $defs: { ...Object.fromEntries(Array.from({ length }, twice)), [length]: false },
      });
    expect(contradictionIn(chain(45)).field).toBe('schema.$defs.45');
    expect(contradictionIn(chain(4000))).toBeUndefined();
  });

  test('whatever is called one, no data meets', async () => {
    const { schema } = fc.letrec((tie) => ({
      schema: fc.oneof(
        { maxDepth: 2 },
        fc.constantFrom(
          true,
          false,
          {},
          { type: 'object' },
          { type: 'array' },
          { const: 1 },
          { enum: [1, {}] },
        ),
        fc
          .subarray(
            [
              'type',
              'required',
              'properties',
              'additionalProperties',
              'minProperties',
              'maxProperties',
              'allOf',
              'anyOf',
              'oneOf',
              'not',
            ],
            { maxLength: 4 },
          )
          .chain((keywords) => {
            const list = fc.array(tie('schema'), { minLength: 1, maxLength: 2 });
            const values = {
              type: fc.constantFrom('object', 'number', ['object', 'number']),
              required: fc.constant(['a']),
              properties: fc.record({ a: tie('schema') }),
              additionalProperties: fc.boolean(),
              minProperties: fc.constant(1),
              maxProperties: fc.nat(1),
              not: fc.constantFrom({}, { type: 'object' }, { required: ['a'] }),
            };
            return fc.record(
              Object.fromEntries(keywords.map((keyword) => [keyword, values[keyword] ?? list])),
            );
          }),
      ),
    }));
    const ajv = new Ajv2020({ strict: false, validateSchema: false, code: { optimize: false } });
    const samples = [{}, { b: 1 }, ...[1, [], {}, { a: 1 }, { a: {} }].map((a) => ({ a }))];
    let found = 0;
    const check = (inner, isOfField) => {
      const whole = isOfField ? needing(inner) : inner;
      if (!contradictionIn(rootOf(whole))) return;
      found++;
      expect(samples.filter((data) => ajv.validate(whole, data))).toEqual([]);
    };
    await fc.assert(fc.property(schema, fc.boolean(), check), { seed: 1, numRuns: 300 });
    expect(found).toBeGreaterThan(50);
  });
});

describe('what checks nothing', () => {
  test.each([
    [{ requird: ['a'] }, 'schema.requird', 'Did you mean required?'],
    [
      needing({ items: [{ maxlength: 3 }] }),
      'schema.properties.a.items.0.maxlength',
      'Did you mean maxLength?',
    ],
    [{ orderId: { type: 'string' } }, 'schema.orderId', 'put it under properties'],
    [{ owner: 'billing' }, 'schema.owner', 'start its name with x-'],
    [needing({ format: 'datetime' }), 'schema.properties.a.format', 'Did you mean date-time?'],
    [{ $schema: DRAFT_07, unevaluatedProperties: false }, 'schema.unevaluatedProperties', 'in the draft'],
    [{ $ref: '#/components/a', components: { a: { tpye: 'object' } } }, 'schema.components.a.tpye', 'type?'],
  ])('%j is named', (schema, field, advice) => {
    expect(idleKeywordsIn(rootOf(schema))).toEqual([{ field, message: expect.stringContaining(advice) }]);
  });

  test.each([
    { 'x-owner': { requird: 1 }, example: { requird: 1 }, default: { a: 1 }, const: { a: 1 }, $comment: '' },
    { discriminator: { propertyName: 'a' }, externalDocs: {}, xml: {}, deprecated: true, readOnly: true },
    { properties: { requird: { type: 'integer', format: 'int64', nullable: true }, format: {} } },
    { $schema: DRAFT_07, definitions: {}, items: [{}], additionalItems: false, dependencies: { a: ['b'] } },
    noPersonalDataSchema(),
  ])('case %# has nothing to name', (schema) => {
    expect(idleKeywordsIn(rootOf(schema))).toEqual([]);
  });

  test('at most twenty are named', () => {
    const schema = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`note${at}`, 1]));
    expect(idleKeywordsIn(rootOf(schema))).toHaveLength(20);
  });
});
