import { returns, routine } from '../../db/routine.ts';
import { conflict } from '../../errors/refusal.ts';
import { afterCommit, type EngineContext } from '../shared/engine-context.ts';
import type { Job } from '../shared/jobs.ts';

/** When the events were received. */
export interface TimeRange {
  since?: Date | undefined;
  until?: Date | undefined;
}

export type Task =
  | (TimeRange & { kind: 'recover' | 'abandon'; includeGivenUp?: boolean | undefined })
  | (TimeRange & { kind: 'replay'; since: Date; eventType?: string | undefined });

export const startTaskRoutine = routine(
  'start_task',
  {
    endpoint: 'integer',
    kind: 'text',
    since: 'timestamptz?',
    until: 'timestamptz?',
    includeGivenUp: 'boolean',
  },
  returns<Job[] | null>('jsonb'),
);

export const startReplayRoutine = routine(
  'start_replay',
  { endpoint: 'integer', receivedSince: 'timestamptz', receivedUntil: 'timestamptz?', ofType: 'text?' },
  returns<Job[] | null>('jsonb'),
);

export const stepTaskRoutine = routine(
  'step_task',
  { endpoint: 'integer', waits: 'boolean' },
  returns<{ jobs: Job[]; more: boolean }>('jsonb'),
);

/** Says whether another step can follow at once. */
async function step({ db, enqueue }: EngineContext, endpoint: number, waits: boolean): Promise<boolean> {
  const { jobs, more } = await stepTaskRoutine(db, { endpoint, waits });
  enqueue(jobs);
  return more;
}

/** A worker's part. If it stops midway, the sweeper finds the task and has it carried on. */
export async function runTasks(
  context: EngineContext,
  endpoint: number,
  stopping: AbortSignal,
): Promise<void> {
  while (!stopping.aborted && (await step(context, endpoint, false)));
}

/** The API's part, so that a small backlog is dealt with before the answer. */
export async function beginTasks(context: EngineContext, endpoint: number): Promise<void> {
  // The second step is the one that finds that an abandoning has nothing left.
  if (await step(context, endpoint, true)) await step(context, endpoint, true);
}

/** Starts a recovery, a replay or an abandoning, and takes its first steps after the commit. Workers take the rest. */
export async function startTask(context: EngineContext, endpoint: number, task: Task): Promise<void> {
  const { db } = context;
  const { kind, since, until } = task;
  const jobs = await (task.kind === 'replay'
    ? startReplayRoutine(db, {
        endpoint,
        receivedSince: task.since,
        receivedUntil: until,
        ofType: task.eventType,
      })
    : startTaskRoutine(db, { endpoint, kind, since, until, includeGivenUp: task.includeGivenUp ?? true }));
  if (!jobs)
    throw conflict('endpoint_off', 'The endpoint is switched off. PATCH it with {"isActive":true} first.');
  await afterCommit(context, async (outside) => {
    await beginTasks(outside, endpoint);
    outside.enqueue(jobs);
  });
}
