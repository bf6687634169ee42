import { type Evidence, isAccepted, type Pair, pairOf, subscribes, tally } from '../ledger.ts';
import { failedAttempts } from './failed-attempts.ts';

/** Only a receiver that refused every attempt may go without an event, and then the log must say so. */
export function findLost({ arrivalsByPair, owed, ...evidence }: Evidence): string[] {
  const abandoned = new Set(evidence.abandoned);
  return [...owed].flatMap(([{ id: endpointId, attempts }, events]) =>
    events
      .map(({ id }) => pairOf(id, endpointId))
      .filter((pair) => !arrivalsByPair.get(pair)?.some(isAccepted))
      .filter((pair) => !(abandoned.has(pair) && failedAttempts(arrivalsByPair.get(pair)).length >= attempts))
      .map((pair) => `${pair} was acknowledged, and never delivered`),
  );
}

export function findMisdirected({ arrivals, endpointsById, events }: Evidence): string[] {
  return arrivals.flatMap(({ eventId, endpointId }) => {
    const endpoint = endpointsById.get(endpointId);
    const event = events.get(eventId);
    return endpoint && event && subscribes(endpoint, event)
      ? []
      : `${pairOf(eventId, endpointId)} was not meant for it`;
  });
}

/** An event that was published after a rotation's answer can't have been claimed before it. */
export function findBadlySigned({ arrivals, endpointsById, events }: Evidence): string[] {
  return arrivals.flatMap(({ eventId, endpointId, signedWith, flaw }) => {
    const pair = pairOf(eventId, endpointId);
    if (signedWith < 0) return `${pair} had a wrong signature`;
    if (flaw) return `${pair} ${flaw}`;
    const replacement = endpointsById.get(endpointId)?.secrets[signedWith + 1];
    const stale = replacement && replacement.confirmedAt < (events.get(eventId)?.sentAt ?? 0);
    return stale ? `${pair} was signed with a secret that had been replaced` : [];
  });
}

export function findWronglyCharged({ arrivalsByPair, failures }: Evidence): string[] {
  return failures.flatMap(({ pair, count }) => {
    const real = failedAttempts(arrivalsByPair.get(pair)).length;
    return count > real ? `${pair} was charged ${count} failures, and the receiver caused ${real}` : [];
  });
}

/** How often each delivery was accepted again, leaving aside its replays. */
export function countDuplicates(evidence: Evidence): [Pair, number][] {
  const replays = tally(evidence.replays);
  return evidence.arrivalsByPair
    .entries()
    .map(([pair, all]): [Pair, number] => [
      pair,
      all.filter(isAccepted).length - 1 - (replays.get(pair) ?? 0),
    ])
    .filter(([, count]) => count > 0)
    .toArray();
}

/** Stricter than comparing totals: each duplicate needs an attempt of its own delivery that a fault caught. */
export function findUnexplainedDuplicates(evidence: Evidence): string[] {
  return countDuplicates(evidence).flatMap(([pair, count]) => {
    const allowed = evidence.caught.get(pair) ?? 0;
    return count > allowed
      ? `${pair} had ${count} duplicates, and ${allowed} attempts in flight at faults`
      : [];
  });
}
