import { audit } from '../audit/audit.ts';
import { given } from '../audit/changes.ts';
import type { TenantContext } from '../context/context.ts';
import { inTransaction, queueAgain, type ResendObstacle } from '../engine/engine.ts';
import { conflict, notFound } from '../errors/refusal.ts';
import { eventErased } from '../events/erased-event.ts';
import { pingIsSentOnce } from '../events/ping-event.ts';

/** A replay starts a full fresh set of attempts. A retry makes a failed delivery's next attempt now. */
export function resendDelivery(context: TenantContext, id: string, how: 'replay' | 'retry'): Promise<void> {
  return inTransaction(context, async (tx) => {
    const obstacle = await queueAgain(tx, tx.tenant.key, id, how);
    if (obstacle) throw refusalFor(obstacle);
    const [delivery] = await tx.db.sql<{ id: string; name: string; endpointId: string }>(
      `select id, event_type as name, (select id from endpoints where key = endpoint_key) as "endpointId"
       from deliveries where id = $1`,
      [id],
    );
    if (!delivery) throw notFound('delivery');
    await audit(tx, `delivery.${how}`, delivery, given({ endpointId: delivery.endpointId }));
  });
}

function refusalFor(obstacle: ResendObstacle): Error {
  switch (obstacle) {
    case 'not_found':
      return notFound('delivery');
    case 'erased':
      return eventErased();
    case 'ping':
      return pingIsSentOnce();
    case 'endpoint_deleted':
      return conflict('endpoint_deleted', "This delivery's endpoint has been deleted.");
    case 'delivering':
      return conflict('delivery_in_flight', 'An attempt is in flight. Wait for its result.');
    default:
      return conflict(
        'delivery_not_failed',
        `Only a failed delivery can be retried, and this one is ${obstacle}.`,
      );
  }
}
