import { returns, routine } from '../../db/routine.ts';
import type { EngineContext } from '../shared/engine-context.ts';
import type { Job } from '../shared/jobs.ts';

/** The status that stands in the way, what is gone, or that it is a ping. */
export type ResendObstacle =
  'pending' | 'delivering' | 'delivered' | 'abandoned' | 'erased' | 'ping' | 'endpoint_deleted' | 'not_found';

export const resendDeliveryRoutine = routine(
  'resend_delivery',
  { tenant: 'integer', delivery: 'uuid', afresh: 'boolean' },
  returns<{ jobs: Job[] } | { refused: ResendObstacle }>('jsonb'),
);

/** A replay starts a full fresh set of attempts. A retry makes a failed delivery's next attempt now. */
export async function queueAgain(
  { db, enqueue }: EngineContext,
  tenant: number,
  delivery: string,
  how: 'replay' | 'retry',
): Promise<ResendObstacle | undefined> {
  const verdict = await resendDeliveryRoutine(db, { tenant, delivery, afresh: how === 'replay' });
  return 'refused' in verdict ? verdict.refused : void enqueue(verdict.jobs);
}

/** The new delivery, or what stood in its way. */
type Queued<Obstacle> = { deliveryId: string; jobs: Job[] } | { refused: Obstacle };

type QueuedEvent = Queued<'erased' | 'ping' | 'not_found'>;

export const sendEventRoutine = routine(
  'send_event',
  { endpoint: 'integer', event: 'bigint', begunBy: 'text' },
  returns<QueuedEvent>('jsonb'),
);

export async function queueEvent(
  { db, enqueue }: EngineContext,
  endpoint: number,
  event: number,
  begunBy: 'send' | 'test',
): Promise<QueuedEvent> {
  const queued = await sendEventRoutine(db, { endpoint, event, begunBy });
  if ('jobs' in queued) enqueue(queued.jobs);
  return queued;
}

type QueuedPing = Queued<'suspended' | 'not_found'>;

export const sendPingRoutine = routine(
  'send_ping',
  { endpoint: 'integer', eventId: 'text' },
  returns<QueuedPing>('jsonb'),
);

/** Call it in the transaction that stores the event, and roll that back if it refuses. */
export async function queuePing(
  { db, enqueue }: EngineContext,
  endpoint: number,
  eventId: string,
): Promise<QueuedPing> {
  const queued = await sendPingRoutine(db, { endpoint, eventId });
  if ('jobs' in queued) enqueue(queued.jobs);
  return queued;
}
