import { setTimeout as sleep } from 'node:timers/promises';
import type { Session } from '../../db/database.ts';
import { isOutage } from '../../db/database-errors.ts';
import { returns, routine } from '../../db/routine.ts';
import type { EngineContext } from '../shared/engine-context.ts';
import type { DeliveryJob, Job, Rerun } from '../shared/jobs.ts';
import { TenantBatcher } from '../shared/tenant-batcher.ts';
import {
  BATCH_SIZE,
  BODIES_WRITTEN_BYTES,
  RECORD_AGAIN_MS,
  RECORDER_REST_MS,
  SMALL_ATTEMPT_BYTES,
} from '../shared/thresholds.ts';
import { type AttemptResult, keptBytes } from './attempt-result.ts';
import { packLog, packOutcomes } from './pack-results.ts';

const isLarge = (result: AttemptResult): boolean => keptBytes(result) > SMALL_ATTEMPT_BYTES;

export const recordResultsRoutine = routine(
  'record_results',
  {
    ids: 'uuid[]',
    leases: 'bigint[]',
    tenantKeys: 'integer[]',
    delivered: 'uuid[]',
    results: 'jsonb',
    entries: 'json',
    bodies: 'bytea',
    templates: 'text',
    templateDigests: 'uuid[]',
  },
  returns<{ stillGood: number[] } | { retries: DeliveryJob[]; jobs: Job[] }>('json'),
);

export interface Recorded {
  /** False if the lease had passed. */
  written: boolean;
  /** The same job, if it is to run again. */
  retry: Rerun | undefined;
}

const UNWRITTEN: Recorded = { written: false, retry: undefined };

/** Also returns the jobs of the deliveries that got the tickets. */
export async function recordResults(
  db: Session,
  results: AttemptResult[],
): Promise<{ recorded: Recorded[]; jobs: Job[] }> {
  for (let good = results; good.length > 0; ) {
    const answer = await recordResultsRoutine(db, {
      ids: good.map(({ deliveryId }) => deliveryId),
      leases: good.map(({ lease }) => lease),
      tenantKeys: [...new Set(good.map(({ tenantKey }) => tenantKey))],
      ...packOutcomes(good),
      ...packLog(good),
    });
    if ('jobs' in answer) {
      const written = new Set(good);
      const retries = new Map(answer.retries.map((job) => [job.deliveryId, job]));
      const recorded = results.map((result) =>
        written.has(result) ? { written: true, retry: retries.get(result.deliveryId) } : UNWRITTEN,
      );
      return { recorded, jobs: answer.jobs };
    }
    const leases = new Set(answer.stillGood);
    good = good.filter(({ lease }) => leases.delete(lease));
  }
  return { recorded: results.map(() => UNWRITTEN), jobs: [] };
}

/** Commits the results of concurrent attempts together. */
export class Recorder {
  readonly #batcher: TenantBatcher<AttemptResult, Recorded, 'small' | 'large'>;

  constructor({ db, enqueue }: EngineContext) {
    let hurried = false;
    this.#batcher = new TenantBatcher(db, {
      maxWeight: BATCH_SIZE,
      tenantsOf: ({ tenantKey }) => [tenantKey],
      weigh: (result) => (isLarge(result) ? keptBytes(result) : 1),
      // Compressing a large body takes longer than a whole commit of small results.
      lanes: {
        small: { restMs: () => (hurried ? 0 : RECORDER_REST_MS) },
        large: { maxWeight: BODIES_WRITTEN_BYTES },
      },
      async flush(results, session) {
        const { recorded, jobs } = await recordResults(session, results);
        enqueue(jobs);
        hurried = jobs.length > 0 || results.length === BATCH_SIZE;
        return recorded;
      },
    });
  }

  /** A result is worth keeping through an outage: without it, the receiver would get the event again. */
  async record(result: AttemptResult): Promise<Recorded> {
    for (;;) {
      try {
        return await this.#batcher.add(result, isLarge(result) ? 'large' : 'small');
      } catch (error) {
        if (!isOutage(error)) throw error;
        await sleep(RECORD_AGAIN_MS);
      }
    }
  }
}
