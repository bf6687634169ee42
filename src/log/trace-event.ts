import { z } from 'zod';
import type { TenantRef } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { Endpoint } from '../endpoints/endpoint-entities.ts';
import { PUBLISHED } from '../engine/engine.ts';
import type { StoredEvent } from '../events/event-entity.ts';
import { findEvent } from '../events/find-events.ts';
import { ALERT_TYPES, isWildcard, subscribesTo } from '../input/subscription.ts';
import { LoggedDelivery } from './delivery-entities.ts';
import { deliveryView, showDelivery } from './delivery-view.ts';
import { type EventView, eventView, showEvents } from './event-view.ts';
import { GATE_REASON, GATE_REASONS } from './gate-reasons.ts';

const tracedDelivery = deliveryView.extend({
  endpointUrl: z.string().nullable().describe('As it is now, or was when the endpoint was deleted.'),
  endpointDeleted: z.boolean(),
  lastAttemptUrl: z.string().nullable().describe('Where its last attempt went, if that is known.'),
  isPing: z.boolean(),
  waitingReason: z
    .enum(GATE_REASONS)
    .nullable()
    .describe('Why a pending or failed delivery cannot go, if nothing is being sent to its endpoint.'),
});

const otherEndpoint = z.object({
  endpointId: z.string(),
  endpointUrl: z.string(),
  reason: z.enum(['off', 'filtered', 'not_subscribed']),
  message: z.string(),
});

export const eventTrace = eventView.extend({
  deliveries: z.array(tracedDelivery),
  otherEndpoints: z.array(otherEndpoint).describe('Each endpoint that has no delivery of it, and why.'),
});

const takes = ({ eventTypes, sourceKey }: Endpoint, type: string): boolean =>
  subscribesTo(eventTypes, type, sourceKey !== PUBLISHED);

function whyNot(
  endpoint: Endpoint,
  event: StoredEvent,
  missed: boolean,
): Pick<z.output<typeof otherEndpoint>, 'reason' | 'message'> {
  if (missed)
    return { reason: 'off', message: 'The endpoint was switched off. Recovering it sends the event.' };
  if (event.filteredOut?.includes(endpoint.key)) {
    return { reason: 'filtered', message: "The endpoint's filter or ignoreChangesTo turned the event away." };
  }
  if (endpoint.sourceKey !== event.sourceKey) {
    return {
      reason: 'not_subscribed',
      message: 'The endpoint takes its events from somewhere else than this one came.',
    };
  }
  // An erasure takes away the note that the event was missed.
  if (event.erasedAt && endpoint.createdAt <= event.receivedAt && takes(endpoint, event.type)) {
    return {
      reason: 'off',
      message: 'The endpoint was switched off, or not yet subscribed. The event has since been erased.',
    };
  }
  return { reason: 'not_subscribed', message: whyNotRouted(endpoint, event) };
}

function whyNotRouted(endpoint: Endpoint, { type, receivedAt }: StoredEvent): string {
  if (endpoint.createdAt > receivedAt) return 'The endpoint was created after the event arrived.';
  if (!takes(endpoint, type)) {
    const note =
      ALERT_TYPES.includes(type) && endpoint.eventTypes.some(isWildcard)
        ? ' No wildcard covers an alert.'
        : '';
    return `The endpoint was not subscribed to ${type} when the event arrived.${note}`;
  }
  return (
    `Either the endpoint subscribed to ${type} later, or the event was not meant for it: ` +
    'a test event goes to one endpoint only, and an alert never goes to the endpoint that it is about.'
  );
}

async function traceDeliveries(
  db: Session,
  deliveries: LoggedDelivery[],
): Promise<z.output<typeof tracedDelivery>[]> {
  const waits = ({ status, endpointDeleted }: LoggedDelivery): boolean =>
    (status === 'pending' || status === 'failed') && !endpointDeleted;
  const gates = await db.sql<{ key: number; reason: (typeof GATE_REASONS)[number] | null }>(
    `select endpoint_key as key, ${GATE_REASON} as reason from gates g where endpoint_key = any($1)`,
    [deliveries.map(({ endpointKey }) => endpointKey)],
  );
  const reasons = new Map(gates.map(({ key, reason }) => [key, reason]));
  const reasonOf = ({ endpointKey, isPing }: LoggedDelivery): (typeof GATE_REASONS)[number] | null => {
    const reason = reasons.get(endpointKey) ?? null;
    return isPing && reason !== 'suspended' ? null : reason;
  };
  return deliveries.map((delivery) => ({
    ...showDelivery(delivery),
    endpointUrl: delivery.endpointUrl ?? null,
    endpointDeleted: delivery.endpointDeleted,
    lastAttemptUrl: delivery.lastAttemptUrl ?? null,
    isPing: delivery.isPing,
    waitingReason: waits(delivery) ? reasonOf(delivery) : null,
  }));
}

/** Answers "why didn't we get it?". */
export async function traceEvent(
  db: Session,
  tenant: TenantRef,
  id: string,
  sourceKey?: number,
): Promise<z.output<typeof eventTrace>> {
  const event = await findEvent(db, tenant, id, sourceKey);
  const [view] = await showEvents(db, tenant, [event]);
  // In this order, an event that is being recovered shows as missed or as queued, and never as neither.
  const missed = await db.sql<{ key: number }>(
    'select endpoint_key as key from missed_events where event_key = $1',
    [event.key],
  );
  const deliveries = await db.em.find(LoggedDelivery, { eventKey: event.key }, { orderBy: { id: 'desc' } });
  const endpoints = await db.em.find(
    Endpoint,
    { tenantKey: tenant.key, deletedAt: null },
    { orderBy: { key: 'desc' } },
  );
  return {
    ...(view as EventView),
    deliveries: await traceDeliveries(db, deliveries),
    // A ping is for its one endpoint, and can't be sent to another.
    otherEndpoints: (deliveries.some(({ isPing }) => isPing) ? [] : endpoints)
      .filter(({ key }) => deliveries.every(({ endpointKey }) => endpointKey !== key))
      .map((endpoint) => ({
        endpointId: endpoint.id,
        endpointUrl: endpoint.url,
        ...whyNot(
          endpoint,
          event,
          missed.some(({ key }) => key === endpoint.key),
        ),
      })),
  };
}

export interface EventOrigin {
  sourceKey: number;
  /** Null for a published event. */
  sourceName: string | null;
}

/** Each source has ids of its own, so one id can name several of a tenant's events. A published one comes first. */
export function listEventOrigins(db: Session, tenant: TenantRef, id: string): Promise<EventOrigin[]> {
  return db.sql(
    `select source_key as "sourceKey", (select name from sources where key = source_key) as "sourceName"
     from events where id = $1 and tenant_key = $2 order by source_key`,
    [id, tenant.key],
  );
}
