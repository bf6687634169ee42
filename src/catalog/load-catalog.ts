import { z } from 'zod';
import type { DatabaseContext } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { invalid, Refusal } from '../errors/refusal.ts';
import { shownName } from '../input/names.ts';
import { parseInput } from '../input/parse-input.ts';
import { ALERT_TYPES } from '../input/subscription.ts';
import { typeName } from '../input/type-name.ts';
import { count } from '../input/words.ts';
import { elementsOf, membersOf } from '../json/cut-json.ts';
import { stringifyJson } from '../json/raw-json.ts';
import { saveEventType } from './change-event-types.ts';
import { type Definition, definitionBody, readDefinition } from './definition.ts';
import { EventType } from './event-type-entity.ts';
import { readOpenApi, type WebhookType } from './openapi/read-openapi.ts';
import type { SchemaChecker } from './schemas/schema-checker.ts';

const MOST_TYPES = 5000;
/** Each type has its own copy of the schemas that it shares with others, and all are held until the commit. */
const MOST_MIB = 32;

export const importOptions = z.strictObject({
  nameFrom: z
    .string()
    .regex(/^(key|operationId|body(\.[^.]+)+)$/, 'must be key, operationId, or a field like body.type')
    .optional()
    .describe("Where a webhook has its event's name: `key`, `operationId`, or a field like `body.type`."),
  dataFrom: z
    .string()
    .regex(/^body(\.[^.]+)*$/, 'must be body, or a field like body.data')
    .optional()
    .describe("Where a webhook has its event's data: `body`, or a field like `body.data`."),
  skipBadExamples: z
    .boolean()
    .optional()
    .describe("Leave out a webhook's example that doesn't fit its schema, with a warning."),
  dryRun: z.boolean().optional().describe('Check it and answer, but change nothing.'),
});
export type ImportOptions = z.output<typeof importOptions>;

const EFFECTS = ['added', 'changed', 'restored', 'unchanged'] as const;

export const importReport = z.object({
  types: z.array(
    z.object({
      name: z.string(),
      effect: z.enum(EFFECTS),
      nameFrom: z.string().optional().describe("Of an OpenAPI document's type, as is `dataFrom`."),
      dataFrom: z.string().optional(),
    }),
  ),
  warnings: z.array(z.object({ name: z.string(), field: z.string(), message: z.string() })),
});
export type ImportReport = z.output<typeof importReport>;

/** The times are in what GET /v1/event-types returns, and are ignored. */
const listedType = definitionBody.extend({
  name: typeName,
  createdAt: z.string().optional(),
  updatedAt: z.string().optional(),
});

interface Entry {
  place: string;
  json: string;
  webhook?: WebhookType;
}

export function isOpenApi(json: string): boolean {
  const members = json.startsWith('{') ? membersOf(json) : undefined;
  return Boolean(members?.has('openapi') || members?.has('swagger'));
}

/** Saves the types of a list or of an OpenAPI document, all or nothing. `json` is valid, with no space around it. */
export async function loadCatalog(
  context: DatabaseContext,
  schemas: SchemaChecker,
  json: string,
  options: ImportOptions = {},
): Promise<ImportReport> {
  const read = new Map<string, Definition & Pick<Entry, 'place'> & Partial<Omit<WebhookType, 'type'>>>();
  let length = 0;
  for (const entry of entriesOf(json, options)) {
    length += entry.json.length;
    if (read.size === MOST_TYPES || length > MOST_MIB * 2 ** 20) {
      const message = `One import takes at most ${count(MOST_TYPES)} types, of ${MOST_MIB} MiB together. Split it up.`;
      throw new Refusal('too_large', message, { field: 'catalog' });
    }
    const { place, webhook } = entry;
    const definition = await readEntry(context.db, schemas, entry, options).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      throw new Refusal(error.kind, `${place}: ${error.message}`, { field: 'catalog' });
    });
    const { name } = definition;
    const first = read.get(name)?.place;
    if (first) {
      const advice = webhook ? `, by ${first} and ${place}. Choose other names with --name-from` : '';
      throw invalid('catalog', `The type ${name} is listed twice${advice}.`);
    }
    if (webhook && !webhook.type.schema)
      definition.warnings.push({
        field: 'schema',
        message: 'No schema was found for its data, so any passes.',
      });
    read.set(name, { ...definition, place, nameFrom: webhook?.nameFrom, dataFrom: webhook?.dataFrom });
  }

  const effects = await saveAll(context, [...read.values()], options.dryRun);
  // A shared schema has the same slip in every type that uses it.
  const warnings = [...read.values()].flatMap(({ name, warnings }) =>
    warnings.map((each) => ({ name, ...each })),
  );
  const alike = Map.groupBy(warnings, (each) =>
    each.field.startsWith('schema.$defs.') ? each.message : each,
  );
  return {
    types: [...read.values()].map(({ name, nameFrom, dataFrom }) => ({
      name,
      effect: effects.get(name) ?? 'unchanged',
      nameFrom,
      dataFrom,
    })),
    warnings: [...alike.values()].flatMap((group) => group.slice(0, 1)),
  };
}

function* entriesOf(json: string, options: ImportOptions): Generator<Entry> {
  if (isOpenApi(json)) {
    for (const webhook of readOpenApi(json, options))
      yield { place: webhook.place, json: stringifyJson(webhook.type), webhook };
    return;
  }
  const list = json.startsWith('{') ? membersOf(json).get('data') : json;
  if (!list?.startsWith('[')) {
    const forms =
      'a list of {name, description?, schema?, example?}, {"data": that list}, or an OpenAPI 3 document';
    throw invalid('catalog', `A catalog is ${forms}.`);
  }
  if (options.nameFrom || options.dataFrom || options.skipBadExamples)
    throw invalid('catalog', '--name-from, --data-from and --skip-bad-examples are for an OpenAPI document.');
  for (const [index, entry] of elementsOf(list).entries()) {
    const name: unknown = JSON.parse(entry)?.name;
    yield {
      place: `type ${index + 1}${typeof name === 'string' ? ` (${shownName(name)})` : ''}`,
      json: entry,
    };
  }
}

async function readEntry(
  db: Session,
  schemas: SchemaChecker,
  { json, webhook }: Entry,
  { skipBadExamples }: ImportOptions,
): Promise<Definition> {
  if (!json.startsWith('{')) throw invalid('name', 'A type must be an object, like {"name": "order.paid"}.');
  const read = async (text: string): Promise<Definition> =>
    readDefinition(db, schemas, parseInput(listedType, JSON.parse(text)).name, text);
  try {
    return await read(json);
  } catch (error) {
    if (!(webhook && error instanceof Refusal && error.field?.split('.')[0] === 'example')) throw error;
    if (!skipBadExamples && !webhook.isExamplePieced)
      throw invalid(
        'example',
        `${error.message} Mend the example or the schema, or add --skip-bad-examples.`,
      );
    const definition = await read(stringifyJson({ ...webhook.type, example: undefined }));
    const which = webhook.isExamplePieced
      ? "The examples in its schema don't fit it"
      : 'Its example is left out';
    definition.warnings.push({ field: error.field, message: `${which}: ${error.message}` });
    return definition;
  }
}

function saveAll(
  context: DatabaseContext,
  definitions: Definition[],
  dryRun = false,
): Promise<Map<string, (typeof EFFECTS)[number]>> {
  const now = new Date();
  return context.db.transaction(async (db) => {
    const effects = new Map<string, (typeof EFFECTS)[number]>();
    // In order of name, so that two imports at once can't deadlock.
    for (const definition of definitions.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      const { name, fields } = definition;
      // An export of the catalog lists the alerts too.
      if (ALERT_TYPES.includes(name)) continue;
      const stored = await db.em.findOne(EventType, { name }, { disableIdentityMap: true });
      const isSame = Object.entries(fields).every(
        ([field, value]) => (Object(stored)[field] ?? null) === value,
      );
      const effect = !stored ? 'added' : stored.retiredAt ? 'restored' : isSame ? 'unchanged' : 'changed';
      if (effect !== 'unchanged' && !dryRun) await saveEventType({ ...context, db }, definition, { now });
      effects.set(name, effect);
    }
    return effects;
  });
}
