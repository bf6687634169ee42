import pMap from 'p-map';
import { HookwrightError, RawJson } from '../../../client/hookwright.ts';
import { nearestName } from '../../../src/input/names.ts';
import { CommandError } from '../command-error.ts';
import { barOf, clearProgress, showProgress } from '../progress.ts';
import type { Remote } from '../remote-command.ts';
import { stopSignal } from '../stop-signal.ts';
import { batchesOf, fetchExternalIds, NO_ROOM } from './batches.ts';
import { type LineResult, printReport, type Tally } from './import-report.ts';
import { readImportFile } from './read-file.ts';
import { type GoodRow, readRows } from './read-rows.ts';

/** While one call waits for a slow name, the others write. */
const CALLS_AT_ONCE = 4;
/** The retries outlast a restart of the API. A call is slowest when 1,000 names don't answer. */
const PATIENCE = { retries: 7, timeoutMs: 360_000 };

function refusedLine(line: number, code: string, message: string): LineResult {
  return { line, outcome: 'refused', error: { code, message } };
}

/** The API names a type that it doesn't know. Under the wrong heading, that is a secret. */
function hideSecrets(result: LineResult, { text }: GoodRow): LineResult {
  const { error } = result;
  const index = /^eventTypes\.(\d+)$/.exec(error?.field ?? '')?.[1];
  const name: unknown = index && JSON.parse(text).eventTypes[index];
  if (!error || typeof name !== 'string' || !/in the catalog|is retired|covers no/.test(error.message))
    return result;
  const suggested = /Did you mean (\S+)\?$/.exec(error.message)?.slice(1) ?? [];
  if (/\*$|^[a-z_]+([.:/][a-z_]+)+$/.test(name) || nearestName(name, suggested, 3)) return result;
  const message = `Item ${Number(index) + 1} of eventTypes is not in the catalog. It isn't shown, as it may be a secret.`;
  return { ...result, error: { ...error, message } };
}

/** A bar on a terminal. A log gets a line for each tenth. */
function reportProgress({ output }: Remote, before: number, done: number, total: number): void {
  const text = `${done} of ${total} rows`;
  showProgress(barOf(done / total) + text);
  const tenth = (rows: number): number => Math.floor((10 * rows) / total);
  if (!process.stderr.isTTY && !output.json && done < total && tenth(done) > tenth(before))
    output.remark(text);
}

export async function importFile(remote: Remote, file: string, dryRun: boolean): Promise<void> {
  const { client, output } = remote;
  const rows = readRows(await readImportFile(file));
  // A wrong address or token should be told at once, and not after the retries.
  await client.importEndpoints({ endpoints: [], dryRun: true });

  const good = rows.filter((row) => 'text' in row);
  const { batches, leftOver } = batchesOf(good, await fetchExternalIds(client, good));
  const results = [
    ...rows.flatMap((row) => ('fault' in row ? refusedLine(row.line, 'invalid', row.fault) : [])),
    ...leftOver.map(({ line }) => refusedLine(line, 'too_large', NO_ROOM)),
  ];
  const tally: Tally = { dryRun, results, organizations: 0, left: 0 };

  const signal = stopSignal();
  let failure: Error | undefined;

  async function send(batch: GoodRow[]): Promise<void> {
    if (failure) return;
    const body = new RawJson(`{"dryRun":${dryRun},"endpoints":[${batch.map(({ text }) => text)}]}`);
    try {
      const answer = await client.importEndpoints(body, { ...PATIENCE, signal });
      tally.organizations += answer.createdOrganizations.length;
      for (const [index, { repeats, ...result }] of answer.data.entries()) {
        const row = batch[index] as GoodRow;
        results.push(hideSecrets({ line: row.line, ...result, repeats: batch[repeats ?? -1]?.line }, row));
      }
      reportProgress(remote, results.length - batch.length, results.length, rows.length);
    } catch (error) {
      if (!(error instanceof HookwrightError)) throw error;
      failure ??= signal.aborted ? new CommandError('Interrupted.') : error;
    }
  }

  if (batches.length > 0) reportProgress(remote, results.length, results.length, rows.length);
  await pMap(batches, send, { concurrency: CALLS_AT_ONCE });
  clearProgress();
  if (failure) output.fail(failure);
  if (failure && signal.aborted) process.exitCode = 130;
  await printReport(output, { ...tally, left: rows.length - results.length });
}
