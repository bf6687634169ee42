// The two commands that work either on PostgreSQL or through the API.

import { RawJson } from '../client/hookwright.ts';
import type { ImportOptions, ImportReport } from '../src/catalog/load-catalog.ts';
import { SYSTEM } from '../src/context/context.ts';
import { StartupError } from '../src/errors/startup-error.ts';
import { counted } from '../src/input/words.ts';
import { Output } from './remote/output.ts';
import { runRemote } from './remote/run-remote.ts';
import { catalogTypes } from './typescript/catalog-types.ts';
import { withDatabase } from './with-database.ts';

/** Each new schema is compiled before the answer comes. */
const IMPORT_TIMEOUT_MS = 600_000;

const isSet = (setting: string): boolean => Boolean(process.env[setting]?.trim());

export async function runImport(
  nameOrFile: string,
  { json = false, ...given }: ImportOptions & { json?: boolean },
): Promise<void> {
  const { importCatalog, readCatalog } = await import('../src/catalog/import-catalog.ts');
  if (isSet('DATABASE_URL')) {
    const report = await withDatabase((db) => importCatalog({ db, actor: SYSTEM }, nameOrFile, given));
    return printReport(new Output(json), report, given);
  }
  if (!isSet('HOOKWRIGHT_KEY'))
    throw new StartupError('Set DATABASE_URL, or else HOOKWRIGHT_URL and the admin token as HOOKWRIGHT_KEY.');
  const catalog = new RawJson(await readCatalog(nameOrFile));
  await runRemote({ json }, async ({ client, output }) => {
    const report = await client.importEventTypes({ catalog, ...given }, { timeoutMs: IMPORT_TIMEOUT_MS });
    await printReport(output, report, given);
  });
}

async function printReport(output: Output, report: ImportReport, { dryRun }: ImportOptions): Promise<void> {
  if (output.json) return output.result('', report);
  const { types, warnings } = report;
  for (const { name, message } of warnings) output.remark(`warning: ${name}: ${message}`);
  const names = types.map(({ name }) => name).join(', ');
  const effects = Array.from(
    Map.groupBy(types, ({ effect }) => effect),
    ([effect, { length }]) => `${length} ${effect}`,
  );
  const readings = Map.groupBy(
    types.filter(({ nameFrom }) => nameFrom),
    ({ nameFrom, dataFrom }) => `the name from ${nameFrom} and the data from ${dataFrom}`,
  );
  for (const line of [
    `${dryRun ? 'Would load' : 'Loaded'} ${counted(types.length, 'event type')}: ${names}`,
    ...Array.from(
      readings,
      ([reading, read]) => `For ${counted(read.length, 'event type')}, it takes ${reading}.`,
    ),
    ...(types.length > 0
      ? [`${dryRun ? 'Nothing was saved. There would be' : 'In all:'} ${effects.join(', ')}.`]
      : []),
  ])
    await output.result(line, {});
}

/** Where a key is set, DATABASE_URL is likely to be that of the app which the types are for. */
export async function runTypes(): Promise<void> {
  if (isSet('HOOKWRIGHT_KEY') || !isSet('DATABASE_URL')) {
    return runRemote({}, async ({ client, output }) =>
      output.text(catalogTypes(await Array.fromAsync(client.listEventTypes({ limit: 200 })))),
    );
  }
  const { findEventTypes, listAllEventTypes } = await import('../src/catalog/event-types.ts');
  const types = await withDatabase(async (db) => findEventTypes(db, await listAllEventTypes(db)));
  const entries = Array.from(types.values(), (type) => ({ ...type, schema: type.schema?.toJSON() }));
  await new Output(false).text(catalogTypes(entries));
}
