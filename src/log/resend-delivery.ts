import type { TenantContext } from '../context/context.ts';
import { queueAgain } from '../engine/engine.ts';
import { conflict, notFound } from '../errors/refusal.ts';
import { eventErased } from '../events/erased-event.ts';
import { pingIsSentOnce } from '../events/ping-event.ts';

/** A replay starts a full fresh set of attempts. A retry makes a failed delivery's next attempt now. */
export async function resendDelivery(
  context: TenantContext,
  id: string,
  how: 'replay' | 'retry',
): Promise<void> {
  const obstacle = await queueAgain(context, context.tenant.key, id, how);
  switch (obstacle) {
    case undefined:
      return;
    case 'not_found':
      throw notFound('delivery');
    case 'erased':
      throw eventErased();
    case 'ping':
      throw pingIsSentOnce();
    case 'endpoint_deleted':
      throw conflict('endpoint_deleted', "This delivery's endpoint has been deleted.");
    case 'delivering':
      throw conflict('delivery_in_flight', 'An attempt is in flight. Wait for its result.');
    default:
      throw conflict(
        'delivery_not_failed',
        `Only a failed delivery can be retried, and this one is ${obstacle}.`,
      );
  }
}
