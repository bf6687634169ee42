import { arrivalsByPair, type Ledger, owedTo, pairOf } from '../ledger.ts';

export const RESUME_WITHIN_MS = 60_000;

/**
 * For each fault, the time from its end until the last of the healthy endpoints got a request: Infinity if
 * one never did. An endpoint counts only if an event was then on its way to it, or came later. Later faults
 * are not taken off.
 */
export function measureResumption(ledger: Ledger): number[] {
  const arrivals = arrivalsByPair(ledger);
  const watched = ledger.endpoints
    .filter(({ behaviour, interrupted, ordered }) => behaviour === 'healthy' && !interrupted && !ordered)
    .map((endpoint) =>
      owedTo(ledger, endpoint).map(({ id }) => arrivals.get(pairOf(id, endpoint.id))?.[0]?.at ?? Infinity),
    )
    .map((times) => Float64Array.from(times).sort());
  return ledger.faults.map(({ endedAt }) =>
    Math.max(0, ...watched.map((times) => (times.find((at) => at >= endedAt) ?? endedAt) - endedAt)),
  );
}

export function findSlowResumption(ledger: Ledger): string[] {
  const times = measureResumption(ledger);
  return ledger.faults.flatMap(({ kind, target }, index) =>
    Number(times[index]) > RESUME_WITHIN_MS ? `fault ${index + 1}, ${kind} (${target})` : [],
  );
}
