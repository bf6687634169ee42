import { type Arrival, type Evidence, type LoggedAttempt, type Pair, pairOf, tally } from '../ledger.ts';

interface Matching {
  /** Entries of the log that are none of their receiver's requests. */
  unmatched: LoggedAttempt[];
  /** Requests that are no entry of the log. */
  unlogged: Arrival[];
}

/** Gives each entry a request of its own, with the same digest and, if the worker heard one, the same answer. */
export function matchLog({ log, arrivals, arrivalsByPair }: Evidence): Matching {
  const taken = new Set<Arrival>();
  const take = ({ pair, digest, status }: LoggedAttempt): boolean => {
    const same = arrivalsByPair
      .get(pair)
      ?.find((it) => it.digest === digest && (status === null || it.status === status) && !taken.has(it));
    if (same) taken.add(same);
    return same !== undefined;
  };
  // Those that heard no answer fit any, so they choose last.
  const unmatched = [
    ...log.filter((entry) => entry.status !== null && !take(entry)),
    ...log.filter((entry) => entry.status === null && entry.connected && !take(entry)),
  ];
  return { unmatched, unlogged: arrivals.filter((arrival) => !taken.has(arrival)) };
}

function findBadlyShown({ pair, digest, served = digest, showsSecret }: LoggedAttempt): string | [] {
  if (showsSecret) return `${pair} has a secret in the log`;
  if (typeof digest === 'string') return `${pair} has an attempt whose request can't be read: ${digest}`;
  if (typeof served === 'string') return `${pair} has an attempt whose request the API refused: ${served}`;
  return served === digest ? [] : `${pair} has an attempt that the API shows otherwise than it is stored`;
}

/** An attempt that a fault caught may be missing, with both its requests if the first got a 401. A stall excuses only one with no answer. */
function findUnexplained(unlogged: Arrival[], evidence: Evidence): string[] {
  const stalled = tally(evidence.stalled);
  const byPair = Map.groupBy(unlogged, ({ eventId, endpointId }): Pair => pairOf(eventId, endpointId));
  return [...byPair].flatMap(([pair, missing]) => {
    const caught = evidence.caught.get(pair) ?? 0;
    const count = (wanted: (arrival: Arrival) => boolean): number => missing.filter(wanted).length;
    const firstTries = Math.min(
      caught,
      count(({ status }) => status === 401),
    );
    const dropped = Math.min(
      stalled.get(pair) ?? 0,
      count(({ status }) => status === null || status === 504),
    );
    return missing.length > caught + firstTries + dropped
      ? `${pair} had ${missing.length} requests that the log lacks, and ${caught} attempts in flight at faults`
      : [];
  });
}

export function findMislogged(evidence: Evidence): string[] {
  const { unmatched, unlogged } = matchLog(evidence);
  return [
    ...evidence.log.flatMap(findBadlyShown),
    ...unmatched.map(
      ({ pair, status }) =>
        `${pair} has a request in the log, answered ${status}, that its receiver never got`,
    ),
    ...findUnexplained(unlogged, evidence),
  ];
}
