import type { Session } from '../db/database.ts';
import type { NewEvent, RoutedEvent } from './store-events.ts';

interface Subscriber {
  key: number;
  tenantKey: number;
  eventTypes: string[];
}

/** Reads the subscriptions as they are now, and returns the function that says where an event goes. */
export async function loadRouter(db: Session, events: NewEvent[]): Promise<(event: NewEvent) => RoutedEvent> {
  const subscribers = await db.sql<Subscriber>(
    `select key, tenant_key as "tenantKey", event_types as "eventTypes" from endpoints
     where tenant_key = any($1) and deleted_at is null and event_types && $2`,
    [[...new Set(events.map(({ tenantKey }) => tenantKey))], [...new Set(events.map(({ type }) => type))]],
  );
  const byTenant = Map.groupBy(subscribers, ({ tenantKey }) => tenantKey);
  return (event) => ({
    event,
    endpointKeys: (byTenant.get(event.tenantKey) ?? [])
      .filter(({ eventTypes }) => eventTypes.includes(event.type))
      .map(({ key }) => key),
  });
}
