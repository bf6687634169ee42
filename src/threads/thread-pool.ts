import { availableParallelism } from 'node:os';
import { LRUCache } from 'lru-cache';
import { Refusal } from '../errors/refusal.ts';
import { FairLine, type Owned } from './fair-line.ts';
import { stopping } from './thread.ts';
import { type ThreadKind, TimedThread } from './timed-thread.ts';

/** Past this, a tenant adds runs only of sources that have few, so that its loop doesn't shut out the rest. */
const LONG_LINE = 1000;
const FEW_RUNS = 32;
const LONGEST_LINE = 2000;

export interface PoolKind<Result, Phase extends string> extends ThreadKind<Result, Phase> {
  threadsPerTenant: number;
  longestWaitMs: number;
  /** Said to a run that has waited that long, or that finds its tenant's line full. */
  tooBusy: string;
  failedSlowly(result: Result, tookMs: number): boolean;
}

interface Run<Task, Result> extends Owned {
  task: Task;
  answer: PromiseWithResolvers<Result>;
  expiry: NodeJS.Timeout;
}

/** Shares a few threads between tenants. The threads start when they are first needed. */
export class ThreadPool<Task, Result, Phase extends string> {
  readonly #kind: PoolKind<Result, Phase>;
  readonly #maxThreads = Math.min(4, Math.max(2, availableParallelism()));
  readonly #line = new FairLine<Run<Task, Result>>();
  readonly #busy = new Map<TimedThread<Task, Result, Phase>, Owned>();
  #idle: TimedThread<Task, Result, Phase>[] = [];
  /** Sources whose last run failed slowly. Together they get one thread, and leave the others free. */
  readonly #runaways = new LRUCache<string, true>({ max: 1000 });
  #isRunningRunaway = false;
  #isClosed = false;

  constructor(kind: PoolKind<Result, Phase>) {
    this.#kind = kind;
  }

  /** Throws only for our own trouble. */
  async run(task: Task, owner: Owned): Promise<Result> {
    if (this.#isClosed) throw stopping();
    const tooBusy = (): Refusal => new Refusal('unavailable', this.#kind.tooBusy);
    const { ofTenant, ofSource } = this.#line.unfinished(owner);
    if (ofTenant >= (ofSource < FEW_RUNS ? LONGEST_LINE : LONG_LINE)) throw tooBusy();
    const expiry = setTimeout(() => this.#giveUp(run, tooBusy()), this.#kind.longestWaitMs);
    const run: Run<Task, Result> = { ...owner, task, answer: Promise.withResolvers(), expiry };
    this.#line.add(run);
    this.#startRuns();
    return run.answer.promise;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (let run = this.#line.take(() => true); run; run = this.#line.take(() => true)) {
      this.#giveUp(run, stopping());
    }
    await Promise.all([...this.#idle, ...this.#busy.keys()].map((thread) => thread.stop()));
  }

  #giveUp(run: Run<Task, Result>, refusal: Refusal): void {
    clearTimeout(run.expiry);
    this.#line.finish(run, 0);
    run.answer.reject(refusal);
  }

  #startRuns(): void {
    while (this.#busy.size < this.#maxThreads) {
      const run = this.#line.take((next) => this.#mayStart(next));
      if (!run) return;
      clearTimeout(run.expiry);
      this.#perform(run).then(run.answer.resolve, (error) =>
        run.answer.reject(this.#isClosed ? stopping() : error),
      );
    }
  }

  #mayStart({ tenantKey, sourceKey }: Owned): boolean {
    if (this.#isRunningRunaway && this.#runaways.has(sourceKey)) return false;
    const ofTenant = [...this.#busy.values()].filter((run) => run.tenantKey === tenantKey);
    return ofTenant.length < this.#kind.threadsPerTenant;
  }

  async #perform(run: Run<Task, Result>): Promise<Result> {
    const isRunaway = this.#runaways.has(run.sourceKey);
    if (isRunaway) this.#isRunningRunaway = true;
    const startedAt = performance.now();
    let thread: TimedThread<Task, Result, Phase> | undefined;
    try {
      this.#idle = this.#idle.filter(({ isAlive }) => isAlive);
      thread = this.#idle.pop() ?? new TimedThread(this.#kind);
      this.#busy.set(thread, run);
      const result = await thread.perform(run.task);
      if (this.#kind.failedSlowly(result, performance.now() - startedAt))
        this.#runaways.set(run.sourceKey, true);
      else this.#runaways.delete(run.sourceKey);
      return result;
    } finally {
      if (isRunaway) this.#isRunningRunaway = false;
      this.#line.finish(run, performance.now() - startedAt);
      if (thread) {
        this.#busy.delete(thread);
        this.#idle.push(thread);
        this.#startRuns();
      }
    }
  }
}
