import { type Job, Worker, type WorkerOptions } from 'bullmq';

/**
 * Starts each job as it is fetched. BullMQ's own worker goes on fetching, one round trip at a time, for as long as it
 * has a free slot and Redis has a job, and only then starts any. In a busy process that is over 100 ms later.
 */
export class EagerWorker extends Worker {
  constructor(queue: string, process: (job: Job) => Promise<void>, options: WorkerOptions) {
    const started = new WeakMap<Job, Promise<void>>();
    super(queue, async (job) => started.get(job), options);
    this.on('active', (job) => {
      // It has stalled, and BullMQ is about to drop it.
      if (job.deferredFailure) return;
      const processing = process(job);
      // BullMQ sees a failure when it gets to the job.
      processing.catch(() => {});
      started.set(job, processing);
    });
  }
}
