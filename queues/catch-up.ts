import { randomUUID } from 'node:crypto';
import type { Job as BullJob, Worker } from 'bullmq';

/** A job that waited this long probably has others behind it. */
const LATE_MS = 10;
/** Fetched at once, and also the slots that are always left to the worker's own loop. */
const MOST_AT_ONCE = 64;

/**
 * BullMQ's worker fills its free slots one round trip at a time, which in a busy process is one job for each
 * turn of the event loop. A wave of 400 jobs then keeps the job behind it waiting for a second or more. When
 * jobs come late, this fetches many at once, into slots that it borrows from the worker.
 */
export class CatchUp {
  readonly #worker: Worker;
  readonly #freeSlots: () => number;
  readonly #running = new Set<Promise<unknown>>();
  #fetching = false;

  constructor(worker: Worker, freeSlots: () => number) {
    this.#worker = worker;
    this.#freeSlots = () => Math.min(freeSlots(), worker.concurrency);
  }

  /** Call it as each job starts. */
  consider(job: BullJob): void {
    if (this.#fetching || Date.now() - job.timestamp - (job.opts.delay ?? 0) < LATE_MS) return;
    this.#fetching = true;
    void this.#fetchWhileAny().finally(() => {
      this.#fetching = false;
    });
  }

  /** Resolves when Redis has been told the end of every job that was fetched here. */
  async settled(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running);
  }

  async #fetchWhileAny(): Promise<void> {
    for (
      let count = 4;
      this.#freeSlots() >= count + MOST_AT_ONCE;
      count = Math.min(count * 4, MOST_AT_ONCE)
    ) {
      const found = await Promise.all(Array.from({ length: count }, () => this.#fetchOne()));
      if (found.includes(false)) return;
    }
  }

  async #fetchOne(): Promise<boolean> {
    const worker = this.#worker;
    const token = randomUUID();
    worker.concurrency -= 1;
    // The worker's own loop reports trouble with Redis, and the sweeper replaces a job that is lost in it.
    const fetched = worker.getNextJob(token, { block: false }).catch(() => undefined);
    const running = fetched
      .then((job) => job && worker.processJob(job, token, () => false))
      .catch(() => {})
      .finally(() => {
        worker.concurrency += 1;
        this.#running.delete(running);
      });
    this.#running.add(running);
    return (await fetched) !== undefined;
  }
}
