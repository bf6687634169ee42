import { NIL } from 'uuid';
import type { Session } from '../../db/database.ts';
import { returns, routine } from '../../db/routine.ts';
import type { EngineContext } from '../shared/engine-context.ts';
import { JOBS, type Job } from '../shared/jobs.ts';

export const reportWorker = routine(
  'report_worker',
  { worker: 'uuid', workerSlots: 'integer', isNew: 'boolean' },
  returns<boolean>('boolean'),
);
export const expireLeases = routine('expire_leases', {}, JOBS);
export const reviewGates = routine('review_gates', {}, JOBS);
export const startProbes = routine('start_probes', {}, JOBS);
export const overdueJobs = routine('overdue_jobs', {}, JOBS);
export const oldestDueSeconds = routine('oldest_due_seconds', {}, returns<number>('double precision'));

/**
 * Picks up what a crash or a lost job left behind, and starts what only the clock makes due. Adding a job that the
 * queue still holds does nothing, so the sweeper needn't ask Redis what is missing.
 */
export async function sweep(
  { db, enqueue }: EngineContext,
  worker: string,
  workerSlots: number,
  isNew: boolean,
): Promise<void> {
  if (!(await reportWorker(db, { worker, workerSlots, isNew }))) return;
  for (const chore of [expireLeases, reviewGates, startProbes, overdueJobs]) enqueue(await chore(db, {}));
}

export async function signOff(db: Session, worker: string): Promise<void> {
  await db.sql('delete from workers where id = $1', [worker]);
}

export const pageOfJobs = routine(
  'page_of_jobs',
  { afterTime: 'timestamptz', afterId: 'uuid' },
  returns<{ jobs: Job[]; afterTime: string | null; afterId: string }>('jsonb'),
);

/** Every job that the queue should hold, soonest first, for when Redis has come back empty. */
export async function* allDeliveryJobs(db: Session): AsyncGenerator<Job[]> {
  let place: { afterTime: string; afterId: string } = { afterTime: '-infinity', afterId: NIL };
  for (;;) {
    const { jobs, afterTime, afterId } = await pageOfJobs(db, place);
    if (afterTime === null) return;
    yield jobs;
    place = { afterTime, afterId };
  }
}
