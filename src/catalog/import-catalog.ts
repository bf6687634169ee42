import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import type { DatabaseContext } from '../context/context.ts';
import { Refusal } from '../errors/refusal.ts';
import { StartupError } from '../errors/startup-error.ts';
import { parseInput } from '../input/parse-input.ts';
import { compactJson } from '../json/cut-json.ts';
import { parseJson } from '../json/parse-json.ts';
import {
  type ImportOptions,
  type ImportReport,
  importOptions,
  isOpenApi,
  loadCatalog,
} from './load-catalog.ts';
import { SchemaChecker } from './schemas/schema-checker.ts';
import { custasSet } from './sets/custas.ts';
import { kustomerSet } from './sets/kustomer.ts';

const SETS = new Map<string, () => object[]>([
  ['custas', custasSet],
  ['kustomer', kustomerSet],
]);

const MOST_FILE_MIB = 64;

/** Loads a built-in set or a file, all or nothing. */
export async function importCatalog(
  context: DatabaseContext,
  nameOrFile: string,
  given: ImportOptions = {},
): Promise<ImportReport> {
  const options = parseInput(importOptions, given);
  const json = await readCatalog(nameOrFile);
  const schemas = new SchemaChecker();
  return loadCatalog(context, schemas, json, options)
    .catch(naming(nameOrFile))
    .finally(() => schemas.close());
}

/** A built-in set, or a file in JSON or YAML, as JSON text. */
export async function readCatalog(nameOrFile: string): Promise<string> {
  const set = SETS.get(nameOrFile);
  if (set) return JSON.stringify(set());
  const bytes = await readFile(nameOrFile).catch((error: NodeJS.ErrnoException) => {
    throw new StartupError(
      error.code === 'ENOENT'
        ? `${nameOrFile} is neither a file nor a built-in set (${[...SETS.keys()].join(', ')}).`
        : `${nameOrFile} can't be read: ${error.message}`,
    );
  });
  return asJson(nameOrFile, bytes).catch(naming(nameOrFile));
}

async function asJson(path: string, bytes: Buffer): Promise<string> {
  if (bytes.length > MOST_FILE_MIB * 2 ** 20)
    throw new Refusal('too_large', `It is over ${MOST_FILE_MIB} MiB.`);
  if (!isUtf8(bytes)) throw new Refusal('malformed_json', 'It is not valid UTF-8. Save it as UTF-8.');
  const text = new TextDecoder().decode(bytes);
  const isYaml = /\.ya?ml$/i.test(path) || !(/\.json$/i.test(path) || /^\s*[{[]/.test(text));
  const converted = isYaml && Buffer.from((await import('../json/yaml-to-json.ts')).yamlToJson(text));
  const json = parseJson(converted || bytes).text.trim();
  // Half of a large document is indentation, which need not count against the API's limit. A list keeps its own.
  return isOpenApi(json) ? compactJson(json) : json;
}

function naming(nameOrFile: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof Refusal ? new StartupError(`${nameOrFile}: ${error.message}`) : error;
  };
}
