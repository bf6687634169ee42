import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Batcher } from '../db/batcher.ts';
import { isOutage } from '../db/database-errors.ts';
import { TenantBatcher } from '../db/tenant-batcher.ts';
import type { DeliveryJob } from '../deliveries/job.ts';
import { originOf } from '../egress/target-url.ts';
import type { Services } from '../services.ts';
import { type Claim, claimDeliveries, type DueDelivery, readmitDeliveries } from './claim-deliveries.ts';
import { makeAttempt } from './make-attempt.ts';
import { Pacer } from './pacer.ts';
import { type AttemptResult, recordResults } from './record-results.ts';
import { StallWatch } from './stall-watch.ts';

const BATCH_SIZE = 500;
const RECORD_AGAIN_MS = 500;

/** Takes a delivery's job through its three steps: claim, attempt, record. */
export class Sender {
  readonly #services: Services;
  readonly #stopping: AbortSignal;
  readonly #claims: Batcher<DueDelivery, Claim | undefined>;
  readonly #readmissions: Batcher<DueDelivery, boolean>;
  readonly #results: TenantBatcher<AttemptResult, boolean>;
  readonly #pacer = new Pacer();
  readonly #stalls = new StallWatch();

  /** Once `stopping` fires, no new attempt starts, and those in flight are finished and recorded. */
  constructor(services: Services, stopping: AbortSignal) {
    this.#services = services;
    this.#stopping = stopping;
    // Every paced job listens to it.
    setMaxListeners(0, stopping);
    this.#claims = new Batcher({ maxWeight: BATCH_SIZE, flush: (due) => claimDeliveries(services, due) });
    this.#readmissions = new Batcher({
      maxWeight: BATCH_SIZE,
      flush: (due) => readmitDeliveries(services, due),
    });
    this.#results = new TenantBatcher(services.db, {
      maxWeight: BATCH_SIZE,
      flush: (results, db) => recordResults({ db, enqueue: services.enqueue }, results),
      tenantsOf: ({ tenantKey }) => [tenantKey],
    });
  }

  /** Resolves once the result has committed, to the recorded gap if the same job is to run again. */
  async deliver(job: Omit<DeliveryJob, 'delayMs'>, wasDelayed: boolean): Promise<number | undefined> {
    const claim = await this.#claim(job, wasDelayed);
    if (!claim) return undefined;
    const result = await makeAttempt(this.#services, this.#stalls, claim);
    if (result.outcome !== 'released') this.#pacer.note(claim.endpointKey, result.timedOut === true);
    const recorded = await this.#record(result);
    this.#log(claim, result, recorded);
    this.#services.metrics.countAttempt(claim, result, recorded);
    // A failed probe has been put back where it waited, under a new job.
    return recorded && !claim.probe ? result.retryInMs : undefined;
  }

  close(): void {
    this.#stalls.stop();
  }

  async #claim(job: Omit<DeliveryJob, 'delayMs'>, wasDelayed: boolean): Promise<Claim | undefined> {
    // A delivery gave up its ticket when it was delayed.
    if (wasDelayed && !(await this.#readmissions.add(job))) return undefined;
    const wait = this.#pacer.takeTurn(job.endpointKey);
    if (wait > 0) await sleep(wait, undefined, { signal: this.#stopping }).catch(() => {});
    // The delivery keeps its ticket, and the sweeper gives it a job again.
    if (this.#stopping.aborted) return undefined;
    const claim = await this.#claims.add(job);
    return claim || !(await this.#readmissions.add(job)) ? claim : this.#claims.add(job);
  }

  /** A result is worth keeping through an outage: without it, the receiver would get the event again. */
  async #record(result: AttemptResult): Promise<boolean> {
    for (;;) {
      try {
        return await this.#results.add(result);
      } catch (error) {
        if (!isOutage(error)) throw error;
        await sleep(RECORD_AGAIN_MS);
      }
    }
  }

  #log(claim: Claim, result: AttemptResult, recorded: boolean): void {
    const { outcome, number, status, durationMs, error } = result;
    const { tenantId, endpointId, eventId, deliveryId } = claim;
    this.#services.log[outcome === 'released' || !recorded ? 'warn' : 'info'](
      {
        tenantId,
        endpointId,
        eventId,
        deliveryId,
        origin: originOf(claim.url),
        attempt: number,
        probe: claim.probe || undefined,
        outcome,
        status,
        durationMs,
        // A transform's own message can quote the payload.
        error: result.transformFailed ? 'The transform failed.' : (error ?? undefined),
      },
      recorded ? 'attempt' : 'attempt not recorded: its lease had passed',
    );
  }
}
