import { setTimeout as sleep } from 'node:timers/promises';
import type { Job } from 'bullmq';
import type { Logger } from '../src/logging/logger.ts';
import { waitAtMost } from '../src/waiting/waiting.ts';
import { backoffStrategy } from './backoff.ts';
import { EagerWorker } from './eager-worker.ts';
import type { OpenQueues, QueueName } from './queues.ts';
import { connectPatiently } from './redis.ts';

/** The BullMQ workers that take one queue's jobs in this process. */
export interface Fetchers {
  /** Rejects, or never settles, while they can't take a job. */
  check(): Promise<void>;
  pause(): Promise<unknown>;
  close(): Promise<void>;
}

/** How long to wait for Redis to take the last jobs' endings. The sweeper makes up for any that it didn't. */
const CLOSE_GRACE_MS = 1000;
const RETRY_GAP_MS = 1000;

/**
 * A BullMQ worker fills its free slots one round trip at a time, which in a busy process is one job for each turn of
 * the event loop. A wave of 400 jobs would keep the job behind it waiting for half a second. So a process with many
 * slots divides them among several workers, each of which takes a connection to wait on.
 */
const MOST_FETCHERS = 8;
const SLOTS_PER_FETCHER = 125;

export function divideSlots(slots: number): number[] {
  const count = Math.min(Math.ceil(slots / SLOTS_PER_FETCHER), MOST_FETCHERS);
  return Array.from({ length: count }, (_, index) => Math.floor((slots + index) / count));
}

export function startFetchers(
  { found, prefix }: OpenQueues,
  log: Logger,
  { queue, concurrency }: { queue: QueueName; concurrency: number },
  process: (job: Job) => Promise<void>,
): Fetchers {
  let refusal: unknown;

  class Fetcher extends EagerWorker {
    /** When Redis refuses this, BullMQ asks again with no pause. */
    protected override async moveToActive(token: string, name?: string): Promise<Job> {
      try {
        const job = await super.moveToActive(token, name);
        refusal = undefined;
        return job;
      } catch (error) {
        refusal = error;
        await sleep(RETRY_GAP_MS, undefined, { ref: false });
        throw error;
      }
    }
  }

  const connection = connectPatiently(found);
  // BullMQ asks with INFO, which an ACL may deny. A server that answered HELLO is of version 6 or later.
  const skipVersionCheck = found.version !== undefined;
  const workers = divideSlots(concurrency).map((slots, index) =>
    new Fetcher(queue, process, {
      connection,
      prefix,
      skipVersionCheck,
      concurrency: slots,
      settings: { backoffStrategy },
      // Nothing is kept of a job that has ended, so its id is free if the sweeper has to add it again.
      removeOnComplete: { count: 0 },
      removeOnFail: { count: 0 },
      // A stalled job is dropped, and the sweeper adds it again when PostgreSQL says that it is due.
      maxStalledCount: 0,
      lockDuration: 15_000,
      stalledInterval: 2500,
      skipStalledCheck: index > 0,
      runRetryDelay: RETRY_GAP_MS,
    }).on('error', (error) => log.debug({ reason: error.message }, 'BullMQ reported an error')),
  );
  const ready = Promise.all(
    workers.map(async (worker) => {
      await worker.waitUntilReady();
      // Or BullMQ takes it for Redis 5, and rounds each wait for a delayed job up to whole seconds.
      const waiting = worker.getBackend().blockingConnection;
      if (waiting && skipVersionCheck) waiting.capabilities.canDoubleTimeout = true;
    }),
  );
  ready.catch(() => {});

  return {
    async check() {
      await ready;
      if (refusal) throw refusal;
      const isPaused = await connection.hexists(`${prefix}:${queue}:meta`, 'paused');
      if (isPaused && queue === 'deliveries')
        throw new Error('The deliveries queue is paused in Bull Board.');
    },
    pause: () => Promise.all(workers.map((worker) => worker.pause(true))),
    async close() {
      const closed = Promise.all(workers.map((worker) => worker.close()));
      await waitAtMost(CLOSE_GRACE_MS, closed);
      connection.disconnect();
    },
  };
}
