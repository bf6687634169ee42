import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { startApi } from '../../api/start-api.ts';
import { HookwrightError } from '../../client/hookwright.ts';
import { importCatalog } from '../../src/catalog/import-catalog.ts';
import { SYSTEM } from '../../src/context/context.ts';
import { StartupError } from '../../src/errors/startup-error.ts';
import { migrate } from '../../src/installation/migrate.ts';
import { openDatabase } from '../../src/installation/open-database.ts';
import { startWorker } from '../../workers/start-worker.ts';
import { makePortalLink, prepareDemo, registerReceiver, reportRefusal, showDelivery } from './demo.ts';
import { createDevLogger } from './dev-logger.ts';
import { readDevSettings } from './dev-settings.ts';
import { keptFreePort } from './free-port.ts';
import { keep, readKept } from './kept-value.ts';
import { lockDataDir } from './lock-data-dir.ts';
import { MailCatcher } from './mail-catcher.ts';
import { printGuide } from './print-guide.ts';
import { SampleReceiver } from './sample-receiver.ts';
import { installServers, startServers } from './start-servers.ts';
import { note, succeeded } from './terminal.ts';

/** An attempt in flight mostly has 10 s, and the API and the servers a little more. */
const STOP_DEADLINE_MS = 20_000;

/** Runs everything on this machine, and resolves once a signal has come and all of it has stopped. */
export async function runDev(): Promise<void> {
  await installServers();
  const stopping = new AbortController();
  // These stay on: one Ctrl-C arrives up to three times, from the terminal, npm and the launcher.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stopping.abort());
  const stopped = once(stopping.signal, 'abort').then(announceStop);

  // Stops its parts in the reverse of the order that they started in, however this function ends.
  await using started = new AsyncDisposableStack();
  try {
    await start(started, stopping);
  } catch (error) {
    if (!stopping.signal.aborted)
      throw error instanceof HookwrightError ? new StartupError(error.message) : error;
  }
  await stopped;
  if (stopping.signal.reason instanceof StartupError) throw stopping.signal.reason;
}

function announceStop(): void {
  console.log('\nStopping…');
  // PostgreSQL and Redis end with this process, however it ends.
  setTimeout(() => {
    note('Stopped before all was finished. An attempt that was not recorded will be made again.');
    process.exit(1);
  }, STOP_DEADLINE_MS).unref();
}

async function start(started: AsyncDisposableStack, stopping: AbortController): Promise<void> {
  const dataDir = resolve(process.env.DATA_DIR?.trim() || '.data');
  started.use(lockDataDir(dataDir));
  const given = await readDevSettings(dataDir);
  const urls = await startServers(dataDir, started, stopping);
  stopping.signal.throwIfAborted();

  const receiver = started.use(new SampleReceiver());
  await receiver.listen(await keptFreePort(join(dataDir, 'sample-receiver-port')));
  const allowed = given.ALLOW_PRIVATE_TARGETS;
  if (allowed.length > 0) note(`ALLOW_PRIVATE_TARGETS: every tenant may send to ${allowed.join(', ')}`);
  const mail = given.SMTP_URL
    ? {}
    : {
        SMTP_URL: await started.use(new MailCatcher()).listen(),
        MAIL_FROM: given.MAIL_FROM ?? 'Hookwright <alerts@example.test>',
      };
  const settings = { ...given, ...urls, ...mail, ALLOW_PRIVATE_TARGETS: [receiver.address, ...allowed] };

  await migrate(settings.DATABASE_URL);
  await loadCatalogs(settings.DATABASE_URL, dataDir);
  const logFile = join(dataDir, 'hookwright.log');
  const log = createDevLogger(settings.LOG_LEVEL, logFile, `http://${receiver.address}`, stopping.signal);
  started.adopt(await startApi(settings, log), (api) => api.stop());
  const demo = await prepareDemo(
    `http://127.0.0.1:${settings.PORT}`,
    String(settings.ADMIN_TOKEN[0]),
    dataDir,
  );
  // Before the worker starts, so that deliveries left from the last run meet a receiver that is ready.
  await registerReceiver(demo, receiver, dataDir).catch(reportRefusal);
  stopping.signal.throwIfAborted();
  started.adopt(await startWorker(settings, log), (worker) => worker.stop());

  await showDelivery(demo, receiver, stopping.signal).catch(reportRefusal);
  printGuide(demo, await makePortalLink(demo), logFile);
}

/** Loads the built-in catalogs once for each database, so that the user's later edits stay. */
async function loadCatalogs(databaseUrl: string, dataDir: string): Promise<void> {
  const marker = join(dataDir, 'catalogs-loaded-into');
  const db = await openDatabase(databaseUrl);
  try {
    const [installation] = await db.sql<{ id: string }>('select id from installation');
    const id = String(installation?.id);
    if (readKept(marker) === id) return;
    const types = [
      ...(await importCatalog({ db, actor: SYSTEM }, 'custas')).types,
      ...(await importCatalog({ db, actor: SYSTEM }, 'kustomer')).types,
    ];
    keep(marker, id);
    succeeded(`Loaded ${types.length} event types from the custas and kustomer catalogs`);
  } finally {
    await db.close();
  }
}
