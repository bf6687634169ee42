import { type Evidence, pairOf } from '../ledger.ts';

export const RESUME_WITHIN_MS = 60_000;
/** An OAuth attempt's lease is this much longer than another's, and a dead worker's can fill its endpoint's window. */
export const OAUTH_LEASE_EXTRA_MS = 39_000;

/** The first of sorted times that is not before `from`. */
function firstFrom(times: Float64Array, from: number): number | undefined {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (Number(times[middle]) < from) low = middle + 1;
    else high = middle;
  }
  return times[low];
}

/**
 * For each fault, the time from its end until the last of the healthy endpoints got a request: Infinity if
 * one never did. An endpoint counts only if an event was then on its way to it, or came later. Later faults
 * are not taken off.
 */
export function measureResumption(
  { arrivalsByPair, owed, faults }: Evidence,
  { oauth }: { oauth: boolean },
): number[] {
  const watched = [...owed]
    .filter(([to]) => to.behaviour === 'healthy' && !to.interrupted && !to.ordered && to.oauth === oauth)
    .map(([to, events]) =>
      Float64Array.from(
        events,
        ({ id }) => arrivalsByPair.get(pairOf(id, to.id))?.[0]?.at ?? Infinity,
      ).sort(),
    );
  return faults.map(({ endedAt }) =>
    Math.max(0, ...watched.map((times) => (firstFrom(times, endedAt) ?? endedAt) - endedAt)),
  );
}

export function findSlowResumption(evidence: Evidence): string[] {
  const times = measureResumption(evidence, { oauth: false });
  const withOAuth = measureResumption(evidence, { oauth: true });
  return evidence.faults.flatMap(({ kind, target }, index) =>
    Math.max(Number(times[index]), Number(withOAuth[index]) - OAUTH_LEASE_EXTRA_MS) > RESUME_WITHIN_MS
      ? `fault ${index + 1}, ${kind} (${target})`
      : [],
  );
}
