import { countDuplicates } from './checks/arrival-checks.ts';
import { measureResumption } from './checks/resumption.ts';
import { type CheckResult, runChecks } from './checks/run-checks.ts';
import { attemptsAtFaults, type FinalState, owedTo } from './ledger.ts';
import type { ChaosOptions, Run } from './run.ts';

export interface Report {
  passed: boolean;
  options: ChaosOptions;
  seconds: number;
  counts: Record<string, number>;
  /** In seconds. `resumed` is Infinity, and null in JSON, if delivery never moved again. */
  faults: { kind: string; target: string; at: number; lasted: number; inFlight: number; resumed: number }[];
  checks: CheckResult[];
}

const inSeconds = (ms: number): number => Math.round(ms / 100) / 10;
const sum = (numbers: Iterable<number>): number => [...numbers].reduce((a, b) => a + b, 0);

export function makeReport(
  { options, ledger, startedAt }: Run,
  state: FinalState,
  actions: Record<string, number>,
): Report {
  const seconds = inSeconds(performance.now() - startedAt);
  const checks = runChecks(ledger, state);
  const resumption = measureResumption(ledger);
  const events = [...ledger.events.values()];
  return {
    passed: checks.every(({ violations }) => violations === 0),
    options,
    seconds,
    counts: {
      acknowledged: events.filter(({ acknowledgedAt }) => acknowledgedAt !== undefined).length,
      orderingKeys: new Set(events.map(({ orderingKey }) => orderingKey)).size,
      deliveries: sum(ledger.endpoints.map((endpoint) => owedTo(ledger, endpoint).length)),
      requests: ledger.arrivals.length,
      abandoned: state.abandoned.length,
      duplicates: sum(countDuplicates(ledger).map(([, count]) => count)),
      inFlightAtFaults: sum(attemptsAtFaults(ledger).values()),
      ...actions,
    },
    faults: ledger.faults.map((fault, index) => ({
      kind: fault.kind,
      target: fault.target,
      at: inSeconds(fault.startedAt - startedAt),
      lasted: inSeconds(fault.endedAt - fault.startedAt),
      inFlight: fault.inFlight.size,
      resumed: inSeconds(Number(resumption[index])),
    })),
    checks,
  };
}
