import {
  type Arrival,
  arrivalsByPair,
  attemptsAtFaults,
  type FinalState,
  type Ledger,
  owedTo,
  type Pair,
  pairOf,
  subscribes,
  tally,
} from '../ledger.ts';

function refusals(arrivals: Arrival[] = []): number {
  return arrivals.filter(({ accepted }) => !accepted).length;
}

/** Only a receiver that refused every attempt may go without an event, and then the log must say so. */
export function findLost(ledger: Ledger, state: FinalState): string[] {
  const arrivals = arrivalsByPair(ledger);
  const abandoned = new Set(state.abandoned);
  return ledger.endpoints.flatMap((endpoint) =>
    owedTo(ledger, endpoint)
      .map(({ id }) => pairOf(id, endpoint.id))
      .filter((pair) => !arrivals.get(pair)?.some(({ accepted }) => accepted))
      .filter((pair) => !(abandoned.has(pair) && refusals(arrivals.get(pair)) >= endpoint.attempts))
      .map((pair) => `${pair} was acknowledged, and never delivered`),
  );
}

export function findMisdirected({ arrivals, endpoints, events }: Ledger): string[] {
  return arrivals.flatMap(({ eventId, endpointId }) => {
    const endpoint = endpoints.find(({ id }) => id === endpointId);
    const event = events.get(eventId);
    return endpoint && event && subscribes(endpoint, event)
      ? []
      : `${pairOf(eventId, endpointId)} was not meant for it`;
  });
}

/** An event that was published after a rotation's answer can't have been claimed before it. */
export function findBadlySigned({ arrivals, endpoints, events }: Ledger): string[] {
  return arrivals.flatMap(({ eventId, endpointId, signedWith, intact }) => {
    const pair = pairOf(eventId, endpointId);
    if (signedWith < 0) return `${pair} had a wrong signature`;
    if (!intact) return `${pair} was not as published`;
    const replacement = endpoints.find(({ id }) => id === endpointId)?.secrets[signedWith + 1];
    const stale = replacement && replacement.confirmedAt < (events.get(eventId)?.sentAt ?? 0);
    return stale ? `${pair} was signed with a secret that had been replaced` : [];
  });
}

export function findWronglyCharged(ledger: Ledger, { failures }: FinalState): string[] {
  const arrivals = arrivalsByPair(ledger);
  return failures.flatMap(({ pair, count }) => {
    const real = refusals(arrivals.get(pair));
    return count > real ? `${pair} was charged ${count} failures, and the receiver caused ${real}` : [];
  });
}

/** How often each delivery was accepted again, leaving aside its replays. */
export function countDuplicates(ledger: Ledger): [Pair, number][] {
  const replays = tally(ledger.replays);
  return [...arrivalsByPair(ledger)]
    .map(([pair, all]): [Pair, number] => [pair, all.length - refusals(all) - 1 - (replays.get(pair) ?? 0)])
    .filter(([, count]) => count > 0);
}

/** Stricter than comparing totals: each duplicate needs an attempt of its own delivery that a fault caught. */
export function findUnexplainedDuplicates(ledger: Ledger): string[] {
  const caught = attemptsAtFaults(ledger);
  return countDuplicates(ledger).flatMap(([pair, count]) => {
    const allowed = caught.get(pair) ?? 0;
    return count > allowed
      ? `${pair} had ${count} duplicates, and ${allowed} attempts in flight at faults`
      : [];
  });
}
