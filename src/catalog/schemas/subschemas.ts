import { shownName } from '../../input/names.ts';

export type SchemaObject = Record<string, unknown>;

/** A place in a schema, which need not be valid yet. `field` is its path in a refusal. */
export interface Place<Schema = unknown> {
  schema: Schema;
  field: string;
}

/** The keywords of any draft that hold a schema or a list of them, and those that hold schemas by name. */
const HOLD_SCHEMAS = new Set(
  `allOf anyOf oneOf not if then else items prefixItems additionalItems unevaluatedItems contains
   additionalProperties unevaluatedProperties propertyNames`.split(/\s+/),
);
const HOLD_NAMED_SCHEMAS = new Set(
  'properties patternProperties dependencies dependentSchemas $defs definitions'.split(' '),
);

export function isObject(value: unknown): value is SchemaObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const rootOf = (schema: unknown): Place => ({ schema, field: 'schema' });

export function inside({ schema, field }: Place, step: string): Place {
  const isThere = typeof schema === 'object' && schema !== null && Object.hasOwn(schema, step);
  return { schema: isThere ? Reflect.get(schema, step) : undefined, field: `${field}.${shownName(step)}` };
}

/** An object's members, or a list's elements. */
export function partsOf(place: Place): Place[] {
  const steps = typeof place.schema === 'object' ? Object.keys(place.schema ?? {}) : [];
  return steps.map((step) => inside(place, step));
}

/** Where a `$ref` leads, if it is a plain JSON pointer into the schema itself. */
export function referredTo(root: Place, { $ref }: SchemaObject): Place | undefined {
  if (typeof $ref !== 'string' || !/^#(\/|$)/.test($ref) || $ref.includes('%')) return undefined;
  const steps = $ref.split('/').slice(1);
  return steps.reduce((place, step) => inside(place, step.replaceAll('~1', '/').replaceAll('~0', '~')), root);
}

/** Each schema in a schema, once, from the outside in. */
export function subschemasOf(root: Place): Place<SchemaObject>[] {
  const found = new Map<SchemaObject, Place<SchemaObject>>();
  const add = ({ schema, field }: Place): void => {
    if (isObject(schema) && !found.has(schema)) found.set(schema, { schema, field });
  };
  add(root);
  for (const place of found.values()) {
    for (const [keyword, value] of Object.entries(place.schema)) {
      if (HOLD_NAMED_SCHEMAS.has(keyword) || (HOLD_SCHEMAS.has(keyword) && Array.isArray(value)))
        partsOf(inside(place, keyword)).forEach(add);
      else if (HOLD_SCHEMAS.has(keyword)) add(inside(place, keyword));
    }
    const target = referredTo(root, place.schema);
    if (target) add(target);
  }
  return [...found.values()];
}
