import { setImmediate as nextTurn } from 'node:timers/promises';
import { Ajv, type Options, type SchemaObject } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { invalid } from '../../errors/refusal.ts';
import { Budget } from './budget.ts';
import { useOwnKeywords } from './own-keywords.ts';
import { schemaRefusal } from './schema-refusal.ts';

export type Draft = typeof Ajv | typeof Ajv2019 | typeof Ajv2020;

/** A schema that is valid in its draft. */
export interface DraftedSchema {
  draft: Draft;
  schema: SchemaObject;
}

const DRAFTS: Record<string, Draft> = {
  'draft-06/schema': Ajv,
  'draft-07/schema': Ajv,
  'draft/2019-09/schema': Ajv2019,
  'draft/2020-12/schema': Ajv2020,
};

export const NEWEST_FIRST = [Ajv2020, Ajv2019, Ajv] as const;

export const OPTIONS: Options = { strict: false, logger: false, verbose: true, ownProperties: true };

/** One for each draft, because compiling a meta-schema takes tens of milliseconds. They hold no user's schema. */
const metaValidators = new Map<Draft, Ajv>();

/** Throws a refusal for `schema` if the JSON text is valid in no draft. */
export async function readSchema(json: string): Promise<DraftedSchema> {
  const parsed: SchemaObject | boolean = JSON.parse(json);
  // `$async` would make ajv answer with a promise, which passes for "valid".
  const {
    $schema,
    $async: _,
    ...schema
  } = typeof parsed === 'boolean' ? ({ allOf: [parsed] } as SchemaObject) : parsed;
  const stated = statedDraft($schema);
  // A schema that names no draft is read as the newest that it is valid in.
  for (const draft of stated ? [stated] : NEWEST_FIRST) {
    await nextTurn();
    if (metaValidator(draft).validateSchema(schema)) return { draft, schema };
  }
  const validator = metaValidator(stated ?? Ajv2020);
  // Another schema may have been through it since.
  validator.validateSchema(schema);
  throw schemaRefusal(validator.errors?.slice(0, 1) ?? [], 'schema');
}

export function statedDraft(uri: unknown): Draft | undefined {
  const name = typeof uri === 'string' ? uri.replace(/^https?:\/\/json-schema\.org\/|#$/g, '') : '';
  if (Object.hasOwn(DRAFTS, name)) return DRAFTS[name];
  if (uri === undefined || name === 'schema') return undefined;
  throw invalid('schema.$schema', 'schema.$schema must name JSON Schema draft 07, 2019-09 or 2020-12.');
}

function metaValidator(draft: Draft): Ajv {
  let validator = metaValidators.get(draft);
  if (!validator) {
    validator = new draft(OPTIONS);
    useOwnKeywords(validator, new Budget(), () => {});
    metaValidators.set(draft, validator);
  }
  return validator;
}
