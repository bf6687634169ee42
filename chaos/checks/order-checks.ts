import { type Arrival, type Endpoint, type Evidence, isAccepted, pairOf } from '../ledger.ts';
import { failedAttempts } from './failed-attempts.ts';

/** The arrival with which a delivery stopped holding its key: a success, or the failure of its last attempt. */
function finishedAt(arrivals: Arrival[], { attempts }: Endpoint): number {
  const ends = [arrivals.find(isAccepted), failedAttempts(arrivals)[attempts - 1]];
  return Math.min(...ends.map((arrival) => arrival?.at ?? Infinity));
}

export function findOvertaking({ arrivalsByPair, owed }: Evidence): string[] {
  const found: string[] = [];
  for (const [endpoint, events] of [...owed].filter(([{ ordered }]) => ordered)) {
    const lastToFinish = new Map<string | undefined, { id: string; at: number }>();
    for (const { id, orderingKey } of events) {
      const pair = pairOf(id, endpoint.id);
      const own = arrivalsByPair.get(pair) ?? [];
      const earlier = lastToFinish.get(orderingKey);
      if (earlier && own[0] && own[0].at < earlier.at) found.push(`${pair} arrived ahead of ${earlier.id}`);
      const at = finishedAt(own, endpoint);
      if (!earlier || at > earlier.at) lastToFinish.set(orderingKey, { id, at });
    }
  }
  return found;
}

/** A worker that wakes from a freeze may still send what it held, so an attempt that a fault caught is excused. */
export function findOverlapping({ arrivals, caught, endpointsById, events }: Evidence): string[] {
  const lastToEnd = new Map<string, Arrival>();
  const found: string[] = [];
  for (const arrival of arrivals) {
    const { eventId, endpointId } = arrival;
    const pair = pairOf(eventId, endpointId);
    if (!endpointsById.get(endpointId)?.ordered || caught.has(pair)) continue;
    const line = `${endpointId} ${events.get(eventId)?.orderingKey}`;
    const other = lastToEnd.get(line);
    if (other && arrival.at < other.endedAt)
      found.push(`${pair} was in flight together with ${other.eventId}`);
    if (!other || arrival.endedAt > other.endedAt) lastToEnd.set(line, arrival);
  }
  return found;
}
