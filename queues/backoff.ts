import type { JobsOptions } from 'bullmq';
import { OWN_TROUBLE_RETRY_MS } from '../src/sending/make-attempt.ts';

/** Thrown by a job whose delivery has been recorded as due again after `delayMs`. */
export class RetryLater extends Error {
  readonly delayMs: number;

  constructor(delayMs: number) {
    super('The attempt did not succeed. The delivery log says why.');
    this.delayMs = delayMs;
  }
}

/** The delivery's row decides when the attempts run out, so BullMQ's own limit is never met. */
export const RETRIED_BY_RECORD: JobsOptions = { attempts: 2 ** 30, backoff: { type: 'recorded' } };

/**
 * BullMQ's count starts again when a job is rebuilt, and includes runs that our own trouble cut short. So
 * the gap comes from the recorded outcome, which took it from the schedule by the row's attempt number.
 */
export function backoffStrategy(_attemptsMade: number, _type?: string, error?: Error): number {
  return error instanceof RetryLater ? error.delayMs : OWN_TROUBLE_RETRY_MS;
}
