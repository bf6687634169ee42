import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import type { DatabaseContext } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { ALERT_TYPES } from '../engine/engine.ts';
import { invalid, Refusal } from '../errors/refusal.ts';
import { StartupError } from '../errors/startup-error.ts';
import { shownName } from '../input/names.ts';
import { parseInput } from '../input/parse-input.ts';
import { elementsOf, membersOf } from '../json/cut-json.ts';
import { parseJson } from '../json/parse-json.ts';
import { saveEventType } from './change-event-types.ts';
import { type Definition, definitionBody, readDefinition, typeName } from './definition.ts';
import { SchemaChecker } from './schemas/schema-checker.ts';
import { custasSet } from './sets/custas.ts';
import { kustomerSet } from './sets/kustomer.ts';

const SETS = new Map<string, () => object[]>([
  ['custas', custasSet],
  ['kustomer', kustomerSet],
]);

/** The times are in what GET /v1/event-types returns, and are ignored. */
const entry = definitionBody.extend({
  name: typeName,
  createdAt: z.string().optional(),
  updatedAt: z.string().optional(),
});

/** Loads a built-in set or a JSON file, all or nothing, and returns its types' names. `tell` gets warnings. */
export async function importCatalog(
  context: DatabaseContext,
  nameOrFile: string,
  tell: (warning: string) => void = () => {},
): Promise<string[]> {
  const set = SETS.get(nameOrFile);
  const bytes = set ? Buffer.from(JSON.stringify(set())) : await readCatalogFile(nameOrFile);
  const definitions = await readDefinitions(context.db, nameOrFile, bytes);
  const names = definitions.map(({ name }) => name);
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated) throw new StartupError(`${nameOrFile}: The type ${repeated} is listed twice.`);

  const now = new Date();
  await context.db.transaction(async (tx) => {
    // In order of name, so that two imports at once can't deadlock.
    for (const definition of definitions.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      // An export of the catalog lists the alerts too.
      if (!ALERT_TYPES.includes(definition.name))
        await saveEventType({ ...context, db: tx }, definition, { now });
    }
  });
  for (const { name, warnings } of definitions)
    for (const { message } of warnings) tell(`${name}: ${message}`);
  return names;
}

function readCatalogFile(path: string): Promise<Buffer> {
  return readFile(path).catch((error: NodeJS.ErrnoException) => {
    throw new StartupError(
      error.code === 'ENOENT'
        ? `${path} is neither a file nor a built-in set (${[...SETS.keys()].join(', ')}).`
        : `${path} can't be read: ${error.message}`,
    );
  });
}

async function readDefinitions(db: Session, nameOrFile: string, bytes: Uint8Array): Promise<Definition[]> {
  const schemas = new SchemaChecker();
  const definitions: Definition[] = [];
  try {
    for (const [index, json] of (await explained(nameOrFile, () => entriesOf(bytes))).entries()) {
      const value = JSON.parse(json);
      const label = typeof value?.name === 'string' ? ` (${shownName(value.name)})` : '';
      const place = `${nameOrFile}, type ${index + 1}${label}`;
      definitions.push(await explained(place, () => readEntry(db, schemas, json, value)));
    }
    return definitions;
  } finally {
    await schemas.close();
  }
}

function entriesOf(bytes: Uint8Array): string[] {
  const { text, value } = parseJson(bytes);
  if (Array.isArray(value)) return elementsOf(text);
  if (Array.isArray((value as { data?: unknown } | null)?.data))
    return elementsOf(membersOf(text).get('data') as string);
  throw invalid(
    'data',
    'A catalog is a list of {name, description?, schema?, example?}, or {"data": that list}.',
  );
}

function readEntry(db: Session, schemas: SchemaChecker, json: string, value: unknown): Promise<Definition> {
  if (!json.startsWith('{')) throw invalid('name', 'A type must be an object, like {"name": "order.paid"}.');
  return readDefinition(db, schemas, parseInput(entry, value).name, json);
}

async function explained<Result>(place: string, read: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await read();
  } catch (error) {
    throw error instanceof Refusal ? new StartupError(`${place}: ${error.message}`) : error;
  }
}
