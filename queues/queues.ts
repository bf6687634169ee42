import { setTimeout as sleep } from 'node:timers/promises';
import { type JobsOptions, Queue } from 'bullmq';
import type { Enqueue, Job } from '../src/engine/engine.ts';
import { type RedisAddress, redisAddressOf } from '../src/input/redis-url.ts';
import type { Logger } from '../src/logging/logger.ts';
import { sharingRuns, waitAtMost } from '../src/waiting/waiting.ts';
import { RETRIED_BY_RECORD } from './backoff.ts';
import { findRedis } from './find-redis.ts';
import { type BullJob, jobIdOf, toBullJob } from './job-types.ts';
import {
  COMMAND_TIMEOUT_MS,
  type Connection,
  causeOf,
  connectFailingFast,
  type FoundRedis,
  retryGapMs,
} from './redis.ts';
import { tryWriting } from './try-writing.ts';

const CANCEL_TRIES = 8;

export type QueueName = 'deliveries' | 'tasks' | 'retention';

export interface OpenQueues extends Record<QueueName, Queue> {
  found: FoundRedis;
  redis: Connection;
  prefix: string;
  all: Queue[];
}

/** In a cluster, the braces keep all keys in one slot, as BullMQ's scripts need. */
export function queuePrefix(installationId: string, kind: FoundRedis['kind'] = 'server'): string {
  return kind === 'cluster' ? `hookwright:{${installationId}}` : `hookwright:${installationId}`;
}

export function openQueue(name: string, redis: Connection, prefix: string, options: JobsOptions = {}): Queue {
  return new Queue(name, {
    connection: redis,
    prefix,
    // Either would make `add` wait for a Redis that is away.
    skipWaitingForReady: true,
    skipVersionCheck: true,
    // The connection isn't ready yet. `keepEventsShort` writes them.
    skipMetasUpdate: true,
    defaultJobOptions: { stackTraceLimit: 0, ...options },
    streams: { events: { maxLen: 100 } },
  }).on('error', () => {});
}

/** A lone job is spared the pipeline that `addBulk` builds. */
async function addAll(queue: Queue, jobs: BullJob[]): Promise<void> {
  const [first] = jobs;
  if (jobs.length > 1) await queue.addBulk(jobs);
  else if (first) await queue.add(first.name, first.data, first.opts);
}

/** Has them fetched before all that wait, and still in their order. */
function inFront(jobs: BullJob[]): BullJob[] {
  return jobs.toReversed().map((job) => ({ ...job, opts: { ...job.opts, lifo: true } }));
}

/** A job that has just recorded its failure can't be removed until its worker has delayed it. One that stays does no harm. */
async function cancelJob(queue: Queue, jobId: string): Promise<void> {
  for (let tries = 1; !(await queue.remove(jobId)) && tries < CANCEL_TRIES; tries++) await sleep(50 * tries);
}

/** A process starts without Redis, and catches up when it comes. */
export class Queues {
  /** Resolves once Redis has said what it is, which decides how to connect and what the keys are called. */
  readonly opened: Promise<OpenQueues>;
  /** What else must work for `check` to pass. */
  readonly alsoNeeded = new Set<() => Promise<unknown>>();
  readonly #log: Logger;
  readonly #adding = new Set<Promise<void>>();
  readonly #closing = new AbortController();
  readonly #firstAnswer = Promise.withResolvers<void>();
  #open: OpenQueues | undefined;
  /** Why Redis last failed, until it works again. */
  #cause: string | undefined;
  /** The causes that have been logged since it last worked. */
  readonly #told = new Set<string>();

  constructor(url: string, installationId: string, log: Logger) {
    this.#log = log;
    const address = redisAddressOf(url);
    this.opened = new Promise((resolve) => void this.#keepFinding(address, installationId, resolve));
  }

  /** The queues, while there is a connection. */
  get ifConnected(): OpenQueues | undefined {
    return this.#open?.redis.status === 'ready' ? this.#open : undefined;
  }

  /** Gives Redis a moment to answer. */
  async connected(): Promise<void> {
    await waitAtMost(2000, this.#firstAnswer.promise);
  }

  /** Throws the cause, in one line, unless a job could be added now, and taken if this process takes any. */
  readonly check = sharingRuns(async () => {
    const tried = this.#tryWriting()
      .then(() => Promise.all([...this.alsoNeeded].map((needed) => needed())))
      .catch((error: unknown) => Promise.reject(new Error(causeOf(error))));
    if (!(await waitAtMost(COMMAND_TIMEOUT_MS, tried))) throw new Error('Redis does not answer.');
  });

  async add(jobs: readonly Job[], place: 'first' | 'last' = 'last'): Promise<void> {
    const { deliveries, tasks } = this.#need();
    const { task = [], cancel = [], deliver = [], wake = [] } = Object.groupBy(jobs, ({ kind }) => kind);
    const inOrder = [...wake, ...deliver].map(toBullJob);
    await Promise.all([
      addAll(deliveries, place === 'first' ? inFront(inOrder) : inOrder),
      addAll(tasks, task.map(toBullJob)),
      ...cancel.map((job) => cancelJob(deliveries, jobIdOf(job))),
    ]);
  }

  /** Like `add`, but a job that is still delayed gives way. */
  async replace(jobs: readonly Job[]): Promise<void> {
    const { deliveries } = this.#need();
    const delayed = jobs.filter((job) => job.kind === 'deliver' && job.delayMs > 0);
    await Promise.all(delayed.map((job) => deliveries.remove(jobIdOf(job))));
    await this.add(jobs);
  }

  /** What can't be added is left for the sweeper. */
  readonly enqueue: Enqueue = (jobs, place) => {
    if (jobs.length === 0 || !this.ifConnected) return;
    const adding = this.add(jobs, place)
      .then(this.#worked, this.#failed)
      .finally(() => this.#adding.delete(adding));
    this.#adding.add(adding);
  };

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(this.#adding);
    await Promise.all(this.#open?.all.map((queue) => queue.close()) ?? []);
    this.#open?.redis.disconnect();
  }

  async #keepFinding(
    address: RedisAddress,
    installationId: string,
    done: (open: OpenQueues) => void,
  ): Promise<void> {
    const { signal } = this.#closing;
    for (let tries = 1; !signal.aborted; tries++) {
      const found = await findRedis(address, signal).catch(this.#failed);
      if (found && !signal.aborted) return done(this.#connect(found, installationId));
      await sleep(retryGapMs(tries), undefined, { signal }).catch(() => {});
    }
  }

  #connect(found: FoundRedis, installationId: string): OpenQueues {
    const redis = connectFailingFast(found);
    redis.on('error', this.#failed);
    // A connection alone is no news: it may lead to a replica again.
    redis.on('ready', () => void this.#tryWriting().catch(() => {}));
    const prefix = queuePrefix(installationId, found.kind);
    const named = {
      deliveries: openQueue('deliveries', redis, prefix, RETRIED_BY_RECORD),
      tasks: openQueue('tasks', redis, prefix),
      retention: openQueue('retention', redis, prefix),
    };
    this.#open = { ...named, all: Object.values(named), found, redis, prefix };
    return this.#open;
  }

  #need(): OpenQueues {
    const open = this.ifConnected;
    if (!open) throw new Error(this.#cause ?? 'There is no connection to Redis.');
    return open;
  }

  async #tryWriting(): Promise<void> {
    const { redis, prefix } = this.#need();
    await tryWriting(redis, prefix).then(this.#worked, (error: unknown) => {
      this.#failed(error);
      throw error;
    });
  }

  readonly #failed = (error: unknown): undefined => {
    if (this.#closing.signal.aborted) return;
    const reason = causeOf(error);
    if (!this.#told.has(reason))
      this.#log.warn({ reason }, 'Redis takes no jobs: deliveries wait in PostgreSQL until it does');
    this.#told.add(reason);
    this.#cause = reason;
    this.#firstAnswer.resolve();
  };

  readonly #worked = (): void => {
    if (this.#cause) {
      this.#log.info('Redis is back');
      this.#told.clear();
    }
    this.#cause = undefined;
    this.#firstAnswer.resolve();
  };
}
