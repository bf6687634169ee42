import type { Session } from '../../db/database.ts';
import type { Enqueue, Job } from './jobs.ts';

/** What the engine needs of whoever asks it: the way into PostgreSQL, and where its jobs go. */
export interface EngineContext {
  db: Session;
  enqueue: Enqueue;
  /** Only in a transaction: what is to follow its commit. */
  following?: ((outside: EngineContext) => Promise<void>)[] | undefined;
}

/** Runs `work` in one transaction. The jobs of what it asks of the engine wait for the commit. */
export async function inTransaction<Context extends EngineContext, Result>(
  context: Context,
  work: (context: Context) => Promise<Result>,
): Promise<Result> {
  const waiting: (readonly Job[])[] = [];
  const following: EngineContext['following'] = [];
  const result = await context.db.transaction((db) =>
    work({ ...context, db, following, enqueue: (jobs: readonly Job[]) => void waiting.push(jobs) }),
  );
  context.enqueue(waiting.flat());
  for (const step of following) await afterCommit(context, step);
  return result;
}

/** Runs `step` outside any transaction: now, or once the outermost `inTransaction` has committed. */
export async function afterCommit<Context extends EngineContext>(
  context: Context,
  step: (context: Context) => Promise<void>,
): Promise<void> {
  if (!context.following) return step(context);
  context.following.push(({ db, enqueue }) => step({ ...context, db, enqueue, following: undefined }));
}
