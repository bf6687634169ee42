import { returns } from '../../db/routine.ts';

/** What the engine reads of a delivery's job. It is stale once the delivery's row has another job number. */
export interface DueDelivery {
  deliveryId: string;
  jobNumber: number;
  /** The end of the gap that this job waits out. Being promoted lets it skip that gap, and no other. */
  dueAt?: string | undefined;
}

/** Says that a delivery is due. The three ids are for whoever looks at the queue. */
export interface DeliveryJob extends DueDelivery {
  kind: 'deliver';
  tenantId: string;
  endpointId: string;
  eventId: string;
  delayMs: number;
}

/** Says that a rate-limited endpoint may start another attempt. */
export interface WakeJob {
  kind: 'wake';
  endpointKey: number;
  jobNumber: number;
  delayMs: number;
}

/** Says that an endpoint has a task to carry on with. */
export interface TaskJob {
  kind: 'task';
  endpointKey: number;
}

/** Takes back a delayed job, whose delivery no longer waits for it. */
export interface Cancellation {
  kind: 'cancel';
  deliveryId: string;
  jobNumber: number;
}

/** What a routine asks of the queue once it has committed. */
export type Job = DeliveryJob | WakeJob | TaskJob | Cancellation;

/** Neither waits nor throws: the sweeper replaces any job that doesn't reach the queue. */
export type Enqueue = (jobs: readonly Job[], place?: 'first' | 'last') => void;

/** Says that a job which has run is to run again, with this as its data. */
export type Rerun = DueDelivery & { delayMs: number };

export const JOBS = returns<Job[]>('jsonb');
