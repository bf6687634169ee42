import { shownName } from '../../input/names.ts';
import type { Warning } from './idle-keywords.ts';
import {
  inside,
  isObject,
  type Place,
  partsOf,
  referredTo,
  type SchemaObject,
  subschemasOf,
} from './subschemas.ts';

/** A chain of `$ref`s can be longer than the stack is deep. */
const MOST_DEPTH = 100;

const OTHER_TYPES: unknown[] = ['array', 'string', 'number', 'integer', 'boolean', 'null'];
const BOUNDS = [
  ['object', 'minProperties', 'maxProperties'],
  ['array', 'minItems', 'maxItems'],
  ['string', 'minLength', 'maxLength'],
  ['number', 'minimum', 'maximum'],
  ['integer', 'minimum', 'maximum'],
] as const;

type Found = [place: Place, words: string] | undefined;

/**
 * Why no event's `data` can meet the schema, if that is sure. It knows the slips that people make: whether
 * some value meets any schema at all would take exponential time to tell.
 */
export function contradictionIn(root: Place): Warning | undefined {
  // Below another `$id`, a pointer starts from there.
  const followsRefs = subschemasOf(root).every(({ schema }) => schema === root.schema || !('$id' in schema));
  const known = { data: new Map<SchemaObject, Found>(), field: new Map<SchemaObject, Found>() };

  function look(place: Place, of: keyof typeof known, depth: number): Found {
    const { schema, field } = place;
    if (schema === false) return [place, 'is false'];
    if (!isObject(schema) || depth > MOST_DEPTH) return undefined;
    if (known[of].has(schema)) return known[of].get(schema);
    // This ends a circle of `$ref`s.
    known[of].set(schema, undefined);

    const same = (other: Place): Found => look(other, of, depth + 1);
    const noneOf = (keyword: string): Found => {
      const alternatives = partsOf(inside(place, keyword)).map(same);
      return alternatives.every(Boolean) ? alternatives[0] : undefined;
    };
    const target = followsRefs ? referredTo(root, schema) : undefined;
    // A keyword says nothing of values of another type.
    const type = of === 'data' ? 'object' : !schema.nullable && schema.type;
    const found =
      (of === 'data' ? excludesObjects({ schema, field }) : undefined) ??
      crossedBounds({ schema, field }, type) ??
      (type === 'object'
        ? unmetRequirement({ schema, field }, (own) => look(own, 'field', depth + 1))
        : undefined) ??
      [...(target ? [target] : []), ...partsOf(inside(place, 'allOf'))].map(same).find(Boolean) ??
      noneOf('anyOf') ??
      noneOf('oneOf');
    known[of].set(schema, found);
    return found;
  }

  const found = look(root, 'data', 0);
  if (!found) return undefined;
  const [{ field }, words] = found;
  return { field, message: `${field} ${words}, so no event could be published.` };
}

function excludesObjects(place: Place<SchemaObject>): Found {
  const { schema } = place;
  const excludes = {
    type: [schema.type].flat().every((type) => OTHER_TYPES.includes(type)),
    const: 'const' in schema && !isObject(schema.const),
    enum: Array.isArray(schema.enum) && !schema.enum.some(isObject),
    not: ['true', '{}', '{"type":"object"}'].includes(JSON.stringify(schema.not)),
  };
  const [keyword] = Object.entries(excludes).find(([, does]) => does) ?? [];
  return keyword
    ? [inside(place, keyword), "allows no object, and an event's data is always one"]
    : undefined;
}

function crossedBounds(place: Place<SchemaObject>, type: unknown): Found {
  const [, least, most] = BOUNDS.find(([bounded]) => bounded === type) ?? [];
  if (!least || !most) return undefined;
  const [low, high] = [place.schema[least], place.schema[most]];
  const isCrossed = typeof low === 'number' && typeof high === 'number' && low > high;
  return isCrossed ? [inside(place, least), `is more than ${most}`] : undefined;
}

function unmetRequirement(place: Place<SchemaObject>, lookAt: (property: Place) => Found): Found {
  const { required, additionalProperties, patternProperties } = place.schema;
  const isClosed = additionalProperties === false && !patternProperties;
  for (const name of Array.isArray(required) ? required.filter((name) => typeof name === 'string') : []) {
    const property = inside(inside(place, 'properties'), name);
    if (isClosed && property.schema === undefined) {
      const words = `names ${shownName(name)}, which is not in properties, and additionalProperties is false`;
      return [inside(place, 'required'), words];
    }
    const found = lookAt(property);
    if (found) return found;
  }
  return undefined;
}
