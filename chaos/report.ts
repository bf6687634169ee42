import { countDuplicates } from './checks/arrival-checks.ts';
import { matchLog } from './checks/log-checks.ts';
import { measureResumption } from './checks/resumption.ts';
import { type CheckResult, runChecks } from './checks/run-checks.ts';
import { type Evidence, endpointIdOf, KINDS, type Kind, kindsOf } from './ledger.ts';
import type { ChaosOptions, Run } from './run.ts';

function noTraffic() {
  return {
    endpoints: 0,
    deliveries: 0,
    requests: 0,
    abandoned: 0,
    duplicates: 0,
    /** The log's requests that were compared with the receivers', and those of them that were read through the API too. */
    compared: 0,
    comparedByApi: 0,
    /** The receivers' requests that the log lacks. */
    notLogged: 0,
  };
}

type Traffic = ReturnType<typeof noTraffic>;

export interface Report {
  passed: boolean;
  options: ChaosOptions;
  seconds: number;
  counts: Record<string, number>;
  /** An endpoint of several kinds counts in each. */
  kinds: Record<string, Traffic>;
  /** In seconds. A resumption is Infinity, and null in JSON, if delivery never moved again. */
  faults: {
    kind: string;
    target: string;
    at: number;
    lasted: number;
    inFlight: number;
    resumed: number;
    resumedWithOAuth: number;
  }[];
  checks: CheckResult[];
}

const inSeconds = (ms: number): number => Math.round(ms / 100) / 10;

function countTraffic(evidence: Evidence): { all: Traffic; kinds: Record<Kind, Traffic> } {
  const all = noTraffic();
  const kinds = Object.fromEntries(KINDS.map((kind) => [kind, noTraffic()])) as Record<Kind, Traffic>;
  const totalsOf = new Map(
    evidence.endpoints.map((it) => [it.id, [all, ...kindsOf(it).map((kind) => kinds[kind])]]),
  );
  const add = (name: keyof Traffic, endpointId: string, count = 1): void => {
    for (const total of totalsOf.get(endpointId) ?? [all]) total[name] += count;
  };
  for (const [{ id }, events] of evidence.owed) {
    add('endpoints', id);
    add('deliveries', id, events.length);
  }
  for (const { endpointId } of evidence.arrivals) add('requests', endpointId);
  for (const pair of evidence.abandoned) add('abandoned', endpointIdOf(pair));
  for (const [pair, count] of countDuplicates(evidence)) add('duplicates', endpointIdOf(pair), count);
  for (const { pair, status, connected, served } of evidence.log) {
    if (status === null && !connected) continue;
    add('compared', endpointIdOf(pair));
    if (served !== undefined) add('comparedByApi', endpointIdOf(pair));
  }
  for (const { endpointId } of matchLog(evidence).unlogged) add('notLogged', endpointId);
  return { all, kinds };
}

export function makeReport(
  { options, startedAt }: Run,
  evidence: Evidence,
  moreCounts: Record<string, number>,
): Report {
  const seconds = inSeconds(performance.now() - startedAt);
  const checks = runChecks(evidence);
  const resumption = measureResumption(evidence, { oauth: false });
  const withOAuth = measureResumption(evidence, { oauth: true });
  const acknowledged = [...evidence.events.values()].filter(
    ({ acknowledgedAt }) => acknowledgedAt !== undefined,
  );
  const calmSince = Math.max(0, ...evidence.faults.map(({ endedAt }) => endedAt));
  const { all, kinds } = countTraffic(evidence);
  return {
    passed: checks.every(({ violations }) => violations === 0),
    options,
    seconds,
    counts: {
      acknowledged: acknowledged.length,
      throughSources: acknowledged.filter(({ sender }) => sender).length,
      orderingKeys: new Set(acknowledged.flatMap(({ orderingKey }) => orderingKey ?? [])).size,
      ...all,
      requestsAfterFaults: evidence.arrivals.filter(({ at }) => at > calmSince).length,
      inFlightAtFaults: evidence.caught.values().reduce((a, b) => a + b, 0),
      droppedAtStalls: evidence.stalled.length,
      tokensRefused: evidence.arrivals.filter(({ status }) => status === 401).length,
      ...moreCounts,
    },
    kinds,
    faults: evidence.faults.map((fault, index) => ({
      kind: fault.kind,
      target: fault.target,
      at: inSeconds(fault.startedAt - startedAt),
      lasted: inSeconds(fault.endedAt - fault.startedAt),
      inFlight: fault.inFlight.size,
      resumed: inSeconds(Number(resumption[index])),
      resumedWithOAuth: inSeconds(Number(withOAuth[index])),
    })),
    checks,
  };
}
