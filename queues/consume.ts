import type { Job as BullJob } from 'bullmq';
import type { z } from 'zod';
import { describeError } from '../src/db/database-errors.ts';
import type { Logger } from '../src/logging/logger.ts';
import { atMostEvery } from '../src/waiting/waiting.ts';
import { RunAgain } from './backoff.ts';
import { type Fetchers, startFetchers } from './fetchers.ts';
import type { QueueName, Queues } from './queues.ts';

export interface Consumer {
  /** Takes no more jobs, and resolves when those in hand have been handled. */
  stop(): Promise<void>;
}

interface ConsumerOptions<Data> {
  queue: QueueName;
  concurrency: number;
  data: z.ZodType<Data>;
  /** If the job is to run again, resolves to its delay and the changes to its data. */
  // biome-ignore lint/suspicious/noConfusingVoidType: most handlers have nothing to return
  handle(data: Data): Promise<{ delayMs: number } | void>;
}

export function consume<Data>(queues: Queues, log: Logger, options: ConsumerOptions<Data>): Consumer {
  const inHand = new Set<Promise<unknown>>();
  // An outage fails every job alike, so one line a second says it all.
  const complain = atMostEvery(1000, (error: unknown) =>
    log.warn({ err: error, queue: options.queue }, 'a job could not be done, and will be tried again'),
  );

  async function process(job: BullJob): Promise<void> {
    const parsed = options.data.safeParse(job.data);
    if (!parsed.success) return;
    const handling = options.handle(parsed.data);
    inHand.add(handling);
    const again = await handling
      .catch((error: unknown) => {
        complain(error);
        // The message is stored in Redis and shown in Bull Board.
        throw new Error(describeError(error).message);
      })
      .finally(() => inHand.delete(handling));
    if (!again) return;
    const { delayMs, ...changes } = again;
    await job.updateData({ ...job.data, ...changes });
    throw new RunAgain(delayMs);
  }

  let stopped = false;
  let fetchers: Fetchers | undefined;
  void queues.opened.then((open) => {
    if (stopped) return;
    fetchers = startFetchers(open, log, options, process);
    queues.alsoNeeded.add(fetchers.check);
  });

  return {
    async stop() {
      stopped = true;
      await fetchers?.pause();
      while (inHand.size > 0) await Promise.allSettled(inHand);
      await fetchers?.close();
    },
  };
}
