import type { JobsOptions } from 'bullmq';
import { z } from 'zod';
import type { Job } from '../src/engine/engine.ts';

/** What is read of a job. It is checked, because Bull Board lets a person edit it. */
export const deliveryQueueJob = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('deliver'),
    deliveryId: z.uuid(),
    jobNumber: z.int(),
    dueAt: z.iso.datetime({ offset: true }).optional(),
  }),
  z.object({ kind: z.literal('wake'), endpointKey: z.int32() }),
]);

export const taskQueueJob = z.object({ endpointKey: z.int32() });

/** BullMQ drops a job whose id it holds. So the same work has the same id, and new work has a new one. */
export function jobIdOf(job: Job): string {
  if (job.kind === 'task') return `task-${job.endpointKey}`;
  return `${job.kind === 'wake' ? `wake-${job.endpointKey}` : `deliver-${job.deliveryId}`}-${job.jobNumber}`;
}

export interface BullJob {
  name: string;
  data: object;
  opts: JobsOptions;
}

export function toBullJob(job: Job): BullJob {
  const { delayMs, ...data } = { delayMs: 0, ...job };
  const jobId = jobIdOf(job);
  return { name: job.kind, data, opts: delayMs > 0 ? { jobId, delay: delayMs } : { jobId } };
}
