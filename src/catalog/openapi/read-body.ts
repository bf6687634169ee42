// A webhook's request body is often an envelope around the data, and its key is often not the event's name. This finds
// both where the document leaves no doubt, and otherwise asks. docs/catalog.md states the rules.
import { invalid } from '../../errors/refusal.ts';
import { shownName } from '../../input/names.ts';
import { typeName } from '../../input/type-name.ts';
import type { Shape } from '../schemas/shape.ts';
import { isObject, objectIn } from '../schemas/subschemas.ts';
import { discriminatedBy, mappedTo, mappingOf } from './discriminator.ts';

const NAME_FIELDS = ['type', 'event', 'event_type', 'eventType', 'event_name', 'eventName', 'topic'];
const DATA_FIELDS = ['data', 'payload'];

export interface Webhook {
  key: string;
  operationId: unknown;
  body: Shape;
  /** Of the whole body. Unlike those in its schema, they are its own. */
  examples: unknown[];
  /** The bodies of the document's other webhooks. */
  others(): Shape[];
}

/** Each is `body` with a dotted path after it. `nameFrom` may also be `key` or `operationId`. */
export interface Places {
  nameFrom?: string | undefined;
  dataFrom?: string | undefined;
}

/** One event type, or one form of its body. */
export interface Reading {
  name: string;
  nameFrom: string;
  dataFrom: string;
  /** The body, or one of its alternatives. */
  kind: Shape;
  data: Shape;
  /** Of the data. */
  example: unknown;
}

/** What a field of the body says of the event's name. */
interface Clue {
  place: string;
  /** The values that the schema allows it. */
  listed: string[];
  /** Those that it has in examples. */
  shown: string[];
  /** A `discriminator` tells the body's alternatives apart by it. */
  isTag: boolean;
}

const pathOf = (place: string): string[] => place.split('.').slice(1);

const shapeAt = (shape: Shape, place: string): Shape =>
  pathOf(place).reduce((outer, name) => outer.essence.field(name), shape);

const valueAt = (value: unknown, place: string): unknown =>
  pathOf(place).reduce((outer, name) => new Map(Object.entries(objectIn(outer))).get(name), value);

const texts = (values: unknown[] = []): string[] => [
  ...new Set(values.filter((value) => typeof value === 'string')),
];

/** Like `invoice.paid`, and unlike `invoicePaid` or `card`. */
const looksLikeName = (text: string): boolean => /[./:]/.test(text) && typeName.safeParse(text).success;

/** A body may be any of several events, as alternatives or as the children that its `discriminator` names. */
export function kindsOf(body: Shape): Shape[] {
  const children = body.parts.flatMap(mappingOf).map(([, schema]) => schema);
  const { forms } = body;
  if (forms.length > 0) return forms;
  const isParent = children.length > 0 && !children.some((child) => body.includes(child));
  return isParent ? [...new Set(children.map(({ $ref }) => $ref))].map(($ref) => body.of({ $ref })) : [body];
}

export function readBody(webhook: Webhook, kind: Shape, places: Places): Reading[] {
  const whole = kind.and(webhook.body);
  const examples = [...kind.examples, ...webhook.examples, ...webhook.body.examples];
  const clueAt = (place: string): Clue => {
    const tagging = whole.parts.filter((part) => `body.${discriminatedBy(part) ?? ''}` === place);
    const mapped = tagging.flatMap((part) => mappedTo(part, whole));
    const field = shapeAt(whole, place).essence;
    const own = texts(webhook.examples.map((example) => valueAt(example, place)));
    const shared = texts([...examples.map((example) => valueAt(example, place)), ...field.examples]);
    const listed = texts(mapped.length > 0 ? mapped : field.values);
    // An envelope that several webhooks share lists all their names, and each one's example says which it has.
    const isNarrowed =
      listed.length > 1 &&
      own.length > 0 &&
      !listed.includes(webhook.key) &&
      webhook.others().some((other) => String(shapeAt(other, place).essence.values) === String(listed));
    return {
      place,
      listed: isNarrowed ? own : listed,
      shown: own.length > 0 ? own : shared,
      isTag: mapped.length > 0,
    };
  };
  const nameFields = new Set([...NAME_FIELDS, ...whole.parts.flatMap((part) => discriminatedBy(part) ?? [])]);
  const isNamedInBody = places.nameFrom?.startsWith('body');
  const clues = (
    isNamedInBody ? [String(places.nameFrom)] : [...nameFields].map((name) => `body.${name}`)
  ).map(clueAt);
  const isThere = (place: string): boolean => {
    const { given, types } = shapeAt(whole, place);
    if (given.length > 0) return types?.includes('object') ?? true;
    const isUndescribed = shapeAt(whole, place.replace(/\.[^.]*$/, '')).fieldNames.length === 0;
    return isUndescribed && examples.some((example) => isObject(valueAt(example, place)));
  };
  const holders = DATA_FIELDS.map((name) => `body.${name}`).filter(isThere);
  if (places.dataFrom && places.dataFrom !== 'body' && !isThere(places.dataFrom))
    throw invalid('dataFrom', `Its request body has no object at ${shownName(places.dataFrom)}.`);

  const nameFrom = places.nameFrom ?? findName(webhook.key, clues, holders.length > 0);
  const names = namesAt(nameFrom, webhook, clues);
  return names.map((name) => {
    const naming = clues.find((clue) => says(clue, name));
    // Data has a `type` of its own often enough, but seldom an `event` or a `topic`.
    const isNamed =
      naming || NAME_FIELDS.some((field) => field !== 'type' && whole.fieldNames.includes(field));
    const objects = whole.fieldNames.filter((field) => whole.field(field).types?.includes('object'));
    const dataFrom =
      places.dataFrom ??
      findData(holders, naming, isNamed && objects[0] ? `body.${shownName(objects[0])}` : undefined);
    // An example of a body that several events share is of one of them.
    const isOwn = (example: unknown): boolean =>
      naming
        ? (valueAt(example, naming.place) ?? name) === name
        : webhook.examples.includes(example) ||
          !texts(clues.map(({ place }) => valueAt(example, place))).some(looksLikeName);
    const example = examples
      .filter(isOwn)
      .map((example) => valueAt(example, dataFrom))
      .find((data) => data !== undefined);
    return { name, nameFrom, dataFrom, kind, data: shapeAt(whole, dataFrom), example };
  });
}

function says({ listed, shown }: Clue, name: string): boolean {
  return (listed.length > 0 ? listed : shown).includes(name);
}

function findName(key: string, clues: Clue[], mayBeEnvelope: boolean): string {
  if (clues.some((clue) => says(clue, key))) return 'key';
  const rivals = clues.filter(({ listed, shown, isTag }) =>
    listed.length > 0
      ? mayBeEnvelope || (isTag && !looksLikeName(key)) || listed.every(looksLikeName)
      : !looksLikeName(key) && shown.some(looksLikeName),
  );
  const [rival] = rivals;
  if (!rival) return 'key';
  const { place, listed, shown } = rival;
  if (mayBeEnvelope && rivals.length === 1 && listed.length === 1 && !looksLikeName(key)) return place;
  const others = shownName((listed.length > 0 ? listed : shown).join(' or '));
  throw invalid(
    'nameFrom',
    `The event's name may be its key, or ${others} as in ${place}. Say which, with --name-from key or --name-from ${place}.`,
  );
}

function namesAt(place: string, { key, operationId }: Webhook, clues: Clue[]): string[] {
  const clue = clues.find((clue) => clue.place === place);
  const inBody = clue && (clue.listed.length > 0 ? clue.listed : clue.shown);
  const names = inBody ?? texts([place === 'key' ? key : operationId]);
  if (names.length > 0) return names;
  const lack = clue ? `const, enum or example for ${shownName(place)}` : place;
  throw invalid('nameFrom', `It has no ${lack} to take the event's name from.`);
}

/** `unusual` is an object beside the event's name that could hold the data, though it isn't called that. */
function findData(
  [holder, ...others]: string[],
  naming: Clue | undefined,
  unusual: string | undefined,
): string {
  if (!holder && !unusual) return 'body';
  if (holder && naming && others.length === 0) return holder;
  throw invalid(
    'dataFrom',
    `Its request body may be the event's data, or an envelope around it. Say which, with --data-from body or --data-from ${holder ?? unusual}.`,
  );
}
