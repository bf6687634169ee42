import { Batcher } from '../../db/batcher.ts';
import { Readmitter } from '../admit/readmit-deliveries.ts';
import type { DueDelivery, Rerun } from '../shared/jobs.ts';
import { BATCH_SIZE, PUT_OFF_MS } from '../shared/thresholds.ts';
import { AccessTokens } from './access-tokens.ts';
import { keptBytes } from './attempt-result.ts';
import type { ClaimAnswer, Claimant } from './claim-deliveries.ts';
import { type Claim, claimDeliveries } from './claim-deliveries.ts';
import { LargeBodies } from './large-bodies.ts';
import type { AttemptTools } from './make-attempt.ts';
import { makeAttempt, type SendingServices } from './make-attempt.ts';
import type { Reservation } from './memory-shares.ts';
import { MemoryShares } from './memory-shares.ts';
import { Recorder } from './record-results.ts';
import { endAttemptSpan, logAttempt } from './report-attempt.ts';
import { StallWatch } from './stall-watch.ts';

/** Takes a delivery's job through its three steps: claim, attempt, record. */
export class Sender {
  readonly #tools: AttemptTools;
  readonly #stopping: AbortSignal;
  readonly #claims: Batcher<Claimant, ClaimAnswer>;
  readonly #readmitter: Readmitter;
  readonly #recorder: Recorder;
  readonly #memory = new MemoryShares();
  /** The longest that any of its attempts has been allowed to take, which a stopping worker waits for. */
  longestAttemptMs = 0;

  /** Once `stopping` fires, no new attempt starts, and those in flight are finished and recorded. */
  constructor(services: SendingServices, stopping: AbortSignal) {
    this.#tools = {
      ...services,
      stalls: new StallWatch(),
      largeBodies: new LargeBodies(services.db),
      tokens: new AccessTokens(),
    };
    this.#stopping = stopping;
    this.#claims = new Batcher({ maxWeight: BATCH_SIZE, flush: (due) => claimDeliveries(services.db, due) });
    this.#readmitter = new Readmitter(services);
    this.#recorder = new Recorder(services);
    stopping.addEventListener('abort', () => this.#memory.close());
  }

  /** Makes at most one attempt, and resolves once its result has committed. */
  async deliver(job: DueDelivery): Promise<Rerun | undefined> {
    let memory: Reservation | undefined;
    // Undefined if the delivery has no good ticket, or the worker is stopping.
    const claimIt = async (): Promise<Claim | undefined> => {
      if (this.#stopping.aborted) return undefined;
      const answer = await this.#claims.add(memory ? { ...job, hasMemory: true } : job);
      if (answer?.lease !== null) return answer;
      memory = await this.#memory.reserve(answer);
      return claimIt();
    };

    try {
      // A job that waited out a gap has no ticket yet.
      let claim = job.dueAt ? undefined : await claimIt();
      // Twice, since a ticket can go bad while it waits for memory. After that, this worker is too slow just now.
      for (let tries = 0; !claim && tries < 2 && !this.#stopping.aborted; tries++) {
        const readmission = await this.#readmitter.readmit(job);
        if (readmission !== 'ticketed') return readmission;
        claim = await claimIt();
      }
      if (!claim) return this.#stopping.aborted ? undefined : { ...job, delayMs: PUT_OFF_MS };

      this.longestAttemptMs = Math.max(this.longestAttemptMs, claim.endpoint.longestMs);
      const span = this.#tools.tracer?.start('attempt', claim.traceparent);
      const result = await makeAttempt(this.#tools, claim, memory);
      if (span) endAttemptSpan(span, claim, result);
      memory?.shrinkTo(keptBytes(result));
      const { written, retry } = await this.#recorder.record(result);
      logAttempt(this.#tools.log, claim, result, written);
      if (claim.cause !== 'ping') this.#tools.metrics.countAttempt(claim, result, written);
      return retry;
    } finally {
      memory?.shrinkTo(0);
    }
  }

  /** For a rate-limited endpoint's wake-up job. */
  wake(endpointKey: number): Promise<undefined> {
    return this.#readmitter.wake(endpointKey);
  }

  close(): void {
    this.#tools.stalls.stop();
  }
}
