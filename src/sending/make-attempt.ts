import { ATTEMPT_TIMEOUT_MS } from '../egress/egress-client.ts';
import { PROFILES } from '../profiles/profiles.ts';
import type { Services } from '../services.ts';
import type { Claim } from './claim-deliveries.ts';
import { prepareRequest } from './prepare-request.ts';
import type { AttemptResult } from './record-results.ts';
import { retryGapMs } from './retry-gap.ts';
import type { StallWatch } from './stall-watch.ts';

/** How soon to try again after trouble of our own. */
export const OWN_TROUBLE_RETRY_MS = 2000;

/** Sends a claimed delivery. It never throws: trouble of our own releases the claim. */
export async function makeAttempt(
  services: Services,
  stalls: StallWatch,
  claim: Claim,
): Promise<AttemptResult> {
  const { deliveryId, endpointKey, lease, epoch, probe } = claim;
  const held = { deliveryId, endpointKey, lease, epoch, probe };
  const release = (error: string): AttemptResult => ({
    ...held,
    outcome: 'released',
    retryInMs: OWN_TROUBLE_RETRY_MS,
    error,
  });

  const start = performance.now();
  if (start + ATTEMPT_TIMEOUT_MS > claim.leaseEndsAt) return release('Too little of the lease was left.');
  const startedAt = new Date();
  try {
    const answer = await services.egress.post(prepareRequest(services, claim));
    if (answer.status === null && stalls.stalledSince(start)) {
      return release('This worker stalled during the attempt.');
    }
    const { retrySchedule, failureLimit } = PROFILES[claim.profile];
    const gap = (claim.retrySchedule ?? retrySchedule)[claim.attemptCount];
    const outcome = answer.ok ? 'delivered' : gap === undefined && !probe ? 'abandoned' : 'failed';
    return {
      ...held,
      outcome,
      retryInMs: outcome === 'failed' && gap !== undefined ? retryGapMs(gap, answer) : undefined,
      failureLimit,
      number: claim.attemptCount + 1,
      startedAt,
      durationMs: Math.round(performance.now() - start),
      address: answer.address,
      status: answer.status,
      excerpt: answer.excerpt,
      error: answer.error,
      timedOut: answer.timedOut,
    };
  } catch (error) {
    return release(error instanceof Error ? error.message : String(error));
  }
}
