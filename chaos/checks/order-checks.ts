import {
  type Arrival,
  arrivalsByPair,
  attemptsAtFaults,
  type Endpoint,
  type Ledger,
  owedTo,
  pairOf,
} from '../ledger.ts';

/** The arrival with which a delivery stopped holding its key: a success, or the failure of its last attempt. */
function finishedAt(arrivals: Arrival[], { attempts }: Endpoint): number {
  return arrivals.find(({ accepted }, index) => accepted || index + 1 === attempts)?.at ?? Infinity;
}

export function findOvertaking(ledger: Ledger): string[] {
  const arrivals = arrivalsByPair(ledger);
  const found: string[] = [];
  for (const endpoint of ledger.endpoints.filter(({ ordered }) => ordered)) {
    const lastToFinish = new Map<string, { id: string; at: number }>();
    for (const { id, orderingKey } of owedTo(ledger, endpoint)) {
      const pair = pairOf(id, endpoint.id);
      const own = arrivals.get(pair) ?? [];
      const earlier = lastToFinish.get(orderingKey);
      if (earlier && own[0] && own[0].at < earlier.at) found.push(`${pair} arrived ahead of ${earlier.id}`);
      const at = finishedAt(own, endpoint);
      if (!earlier || at > earlier.at) lastToFinish.set(orderingKey, { id, at });
    }
  }
  return found;
}

/** A worker that wakes from a freeze may still send what it held, so an attempt that a fault caught is excused. */
export function findOverlapping(ledger: Ledger): string[] {
  const caught = attemptsAtFaults(ledger);
  const ordered = new Set(ledger.endpoints.filter((endpoint) => endpoint.ordered).map(({ id }) => id));
  const lastToEnd = new Map<string, Arrival>();
  const found: string[] = [];
  for (const arrival of ledger.arrivals) {
    const { eventId, endpointId } = arrival;
    const pair = pairOf(eventId, endpointId);
    if (!ordered.has(endpointId) || caught.has(pair)) continue;
    const line = `${endpointId} ${ledger.events.get(eventId)?.orderingKey}`;
    const other = lastToEnd.get(line);
    if (other && arrival.at < other.endedAt)
      found.push(`${pair} was in flight together with ${other.eventId}`);
    if (!other || arrival.endedAt > other.endedAt) lastToEnd.set(line, arrival);
  }
  return found;
}
