import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { readDeliveries } from './database-state.ts';
import { gatherEvidence, type Ledger, pairOf } from './ledger.ts';
import { operate } from './operator.ts';
import { publishAll } from './publisher.ts';
import { PublishingClock } from './publishing-clock.ts';
import { readLog } from './read-log.ts';
import { Receiver } from './receiver.ts';
import { makeReport, type Report } from './report.ts';
import { Random } from './rig/random.ts';
import type { ChaosOptions, Run } from './run.ts';
import { callRoll, findUnready, settle } from './settle.ts';
import { startStage } from './stage.ts';
import { createTenants } from './tenants.ts';
import { TokenServer } from './token-server.ts';
import { runWaves } from './waves.ts';

/** However it ends, it leaves no process and no file behind. */
export async function runChaos(
  options: ChaosOptions,
  interrupted: AbortSignal,
  tell: (line: string) => void,
): Promise<Report> {
  await using started = new AsyncDisposableStack();
  const over = new AbortController();
  const signal = AbortSignal.any([interrupted, over.signal]);
  setMaxListeners(0, signal);

  const ledger: Ledger = { endpoints: [], events: new Map(), arrivals: [], replays: [], faults: [] };
  const tokens = started.adopt(new TokenServer(new Random(options.seed, 'tokens')), (it) => it.close());
  await tokens.listen();
  const receiver = started.adopt(new Receiver(ledger, tokens, new Random(options.seed, 'answers')), (it) =>
    it.close(),
  );
  const stage = await startStage(options.topology, started, signal);
  const tenants = await createTenants(stage.admin, await receiver.listen(), tokens);
  ledger.endpoints = tenants.flatMap(({ endpoints }) => endpoints);
  const startedAt = performance.now();
  const run: Run = {
    options,
    stage,
    tenants,
    ledger,
    startedAt,
    clock: new PublishingClock(),
    signal,
    sleep: (ms) => sleep(ms, undefined, { signal }),
    tell: (line) => tell(`${((performance.now() - startedAt) / 1000).toFixed(1).padStart(6)} s  ${line}`),
  };

  const tellProgress = (): void =>
    run.tell(`(${ledger.events.size} events sent, ${ledger.arrivals.length} requests received)`);
  started.adopt(setInterval(tellProgress, 15_000), clearInterval);
  const faults = runWaves(run);
  // A fault may be in the middle of restarting something, which must exist before it can be stopped.
  started.defer(async () => {
    over.abort();
    await faults.catch(() => {});
  });
  const [actions] = await Promise.all([operate(run), publishAll(run), faults.then(() => receiver.revive())]);
  run.tell('the faults are over and every event is acknowledged');
  const absent = (await Promise.all([callRoll(run), findUnready(run)])).flat();
  await settle(run);

  run.tell('reading the log');
  const state = { ...(await readDeliveries(run)), log: await readLog(run) };
  const stalled = stage.workers.flatMap((it) => it.stalled).map((it) => pairOf(it.eventId, it.endpointId));
  const complaints = [...absent, ...[...stage.apis, ...stage.workers].flatMap((it) => it.complaints)];
  const evidence = gatherEvidence(ledger, { ...state, stalled, complaints });
  return makeReport(run, evidence, { tokensIssued: tokens.grants.size, ...actions });
}
