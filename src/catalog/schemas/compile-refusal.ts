import { Ajv } from 'ajv';
import { invalid, type Refusal } from '../../errors/refusal.ts';
import { shownName } from '../../input/names.ts';
import { inside, rootOf, type SchemaObject, subschemasOf } from './subschemas.ts';

/** Ajv says why it can't compile a schema, but not where. This finds a keyword that gives that error. */
export function compileRefusal(error: Error, root: object): Refusal {
  if (error instanceof RangeError)
    return invalid('schema', "schema can't be used: it refers to itself without end.");
  for (const place of subschemasOf(rootOf(root))) {
    const [keyword, words] = faultIn(place.schema, error) ?? [];
    if (!keyword) continue;
    const { field } = inside(place, keyword);
    return invalid(field, `${field} ${words}.`);
  }
  return invalid('schema', `schema ${unusable(error)}.`);
}

function unusable(error: Error): string {
  return error instanceof Ajv.MissingRefError
    ? `can't be used: ${shownName(error.missingRef)} is not in the schema itself, and no other is fetched`
    : `can't be used: ${shownName(error.message)}`;
}

function faultIn(schema: SchemaObject, error: Error): [keyword: string, words: string] | undefined {
  const { nullable, type, $ref, pattern, patternProperties } = schema;
  const says = (words: string): boolean => error.message.includes(words);
  const isBadPattern = (source: unknown): boolean => error instanceof SyntaxError && says(`: /${source}/: `);

  if (says('"nullable" cannot') && nullable !== undefined && type === undefined) {
    const cure = nullable ? 'To allow null, write {"anyOf":[THE_SCHEMA,{"type":"null"}]}' : 'Take it out';
    return ['nullable', `works only beside type, and not on allOf or $ref. ${cure}`];
  }
  if (says('contradicts nullable') && nullable === false && [type].flat().includes('null'))
    return ['nullable', 'is false, but type allows null'];
  if (says('enum must have') && Array.isArray(schema.enum) && schema.enum.length === 0)
    return ['enum', 'must list at least one value'];
  if (says('async schema') && schema.$async) return ['$async', 'is not supported'];
  if (error instanceof Ajv.MissingRefError && says(`reference ${$ref} from`))
    return ['$ref', unusable(error)];
  if (isBadPattern(pattern)) return ['pattern', unusable(error)];
  if (Object.keys(patternProperties ?? {}).some(isBadPattern)) return ['patternProperties', unusable(error)];
  return undefined;
}
