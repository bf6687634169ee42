import { setImmediate } from 'node:timers/promises';
import type { Session } from '../db/database.ts';
import { FilterSubject, whyFiltered } from '../filters/event-filter.ts';
import { type NewEvent, PUBLISHED, type RoutedEvent } from './store-events.ts';

/** A tenant's costly filters keep the event loop from other requests for no longer than this at a time. */
const TURN_MS = 10;

interface Subscriber {
  key: number;
  tenantKey: number;
  sourceKey: number;
  eventTypes: string[];
  filter: string | null;
  ignoreChangesTo: string[] | null;
}

/** Only an endpoint behind a source may list no types, and it then gets them all. */
function subscribes({ key, sourceKey, eventTypes }: Subscriber, event: NewEvent): boolean {
  if (sourceKey !== event.sourceKey || key === event.notForEndpoint) return false;
  return eventTypes.length === 0 || eventTypes.includes(event.type);
}

/** Reads the subscriptions as they are now, and returns the function that says where events go. */
export async function loadRouter(
  db: Session,
  events: NewEvent[],
): Promise<(events: NewEvent[]) => Promise<RoutedEvent[]>> {
  const distinct = <Value>(read: (event: NewEvent) => Value): Value[] => [...new Set(events.map(read))];
  const subscribers = await db.sql<Subscriber>(
    `select key, tenant_key as "tenantKey", source_key as "sourceKey", event_types as "eventTypes", filter,
       ignore_changes_to as "ignoreChangesTo"
     from endpoints
     where tenant_key = any($1) and source_key = any($2) and deleted_at is null
       and (source_key <> ${PUBLISHED} or event_types && $3)`,
    [
      distinct((event) => event.tenantKey),
      distinct((event) => event.sourceKey),
      distinct((event) => event.type),
    ],
  );
  const byTenant = Map.groupBy(subscribers, ({ tenantKey }) => tenantKey);
  const route = (event: NewEvent): RoutedEvent => {
    const routed: RoutedEvent = { event, endpointKeys: [], filteredOut: [] };
    const subject = new FilterSubject(event);
    for (const subscriber of byTenant.get(event.tenantKey) ?? []) {
      if (!subscribes(subscriber, event)) continue;
      (whyFiltered(subject, subscriber) ? routed.filteredOut : routed.endpointKeys).push(subscriber.key);
    }
    return routed;
  };
  return async (fresh) => {
    const routed: RoutedEvent[] = [];
    let turnEndsAt = performance.now() + TURN_MS;
    for (const event of fresh) {
      routed.push(route(event));
      if (performance.now() < turnEndsAt) continue;
      await setImmediate();
      turnEndsAt = performance.now() + TURN_MS;
    }
    return routed;
  };
}
