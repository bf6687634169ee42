import { v7 as uuidv7 } from 'uuid';
import { audit } from '../audit/audit.ts';
import { given } from '../audit/changes.ts';
import type { TenantContext } from '../context/context.ts';
import { inTransaction, PUBLISHED, queueEvent, queuePing, storeUnrouted } from '../engine/engine.ts';
import { conflict, invalid, notFound } from '../errors/refusal.ts';
import { eventErased } from '../events/erased-event.ts';
import { findEvent } from '../events/find-events.ts';
import { PING_TYPE, pingIsSentOnce } from '../events/ping-event.ts';
import { endpointTarget } from './endpoint-audit.ts';
import type { EndpointContext } from './endpoint-checks.ts';
import type { Endpoint } from './endpoint-entities.ts';

export interface Sent {
  eventId: string;
  deliveryId: string;
  status: 'pending';
}

const NOT_SENT = { erased: eventErased, ping: pingIsSentOnce, not_found: () => notFound('event') };

/** Queues a stored event for one endpoint, whatever it subscribes to, but only from its own source. */
export function sendEvent(context: TenantContext, endpoint: Endpoint, eventId: string): Promise<Sent> {
  return inTransaction(context, (tx) => send(tx, endpoint, eventId, 'send'));
}

/** Makes an event of a type's example, and queues it for this endpoint alone. */
export async function sendExample(context: EndpointContext, endpoint: Endpoint, type: string): Promise<Sent> {
  if (context.tenant.environment !== 'test') {
    throw conflict(
      'test_tenants_only',
      'Made-up events are sent only in the test environment. Use a test key.',
    );
  }
  refuseBehindSource(endpoint);
  const { example } = await context.catalog.require(type, 'type');
  if (example === null) throw invalid('type', `The catalog has no example of ${type} to send.`);
  return inTransaction(context, async (tx) =>
    send(tx, endpoint, await storeMadeUp(tx, type, example), 'test'),
  );
}

/** Queues one attempt that goes whatever the endpoint's state, and changes nothing of that. */
export async function pingEndpoint(context: TenantContext, endpoint: Endpoint): Promise<Sent> {
  refuseBehindSource(endpoint);
  return inTransaction(context, async (tx) => {
    const eventId = await storeMadeUp(tx, PING_TYPE, JSON.stringify({ endpointId: endpoint.id }));
    const queued = await queuePing(tx, endpoint.key, eventId);
    if ('refused' in queued) {
      throw queued.refused === 'not_found'
        ? notFound('endpoint')
        : conflict('organization_suspended', 'Nothing is sent while the organization is suspended.');
    }
    const { deliveryId } = queued;
    await audit(tx, 'endpoint.ping', endpointTarget(endpoint), given({ deliveryId }));
    return { eventId, deliveryId, status: 'pending' };
  });
}

async function send(
  context: TenantContext,
  endpoint: Endpoint,
  eventId: string,
  cause: 'send' | 'test',
): Promise<Sent> {
  const event = await findEvent(context.db, context.tenant, eventId, endpoint.sourceKey);
  const queued = await queueEvent(context, endpoint.key, event.key, cause);
  if ('refused' in queued) throw NOT_SENT[queued.refused]();
  const { deliveryId } = queued;
  // The event's id is left out, because it must go with the event.
  await audit(
    context,
    `endpoint.${cause}`,
    endpointTarget(endpoint),
    given({ deliveryId, eventType: event.type }),
  );
  return { eventId, deliveryId, status: 'pending' };
}

function refuseBehindSource({ sourceKey }: Endpoint): void {
  if (sourceKey === PUBLISHED) return;
  throw conflict(
    'endpoint_has_source',
    "An endpoint behind a source gets that source's events and no others.",
  );
}

/** Returns the event's id. */
async function storeMadeUp(context: TenantContext, type: string, data: string): Promise<string> {
  const id = uuidv7();
  await storeUnrouted(context, {
    tenantKey: context.tenant.key,
    id,
    mayRepeat: false,
    type,
    occurredAt: new Date(),
    sourceKey: PUBLISHED,
    client: null,
    changes: null,
    data,
  });
  return id;
}
