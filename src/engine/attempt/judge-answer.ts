import { ALERT_TYPES } from '../../input/subscription.ts';
import { type Profile, policyOf } from '../../profiles/profile.ts';
import type { AttemptResult } from './attempt-result.ts';
import type { Claim } from './claim-deliveries.ts';
import { askedWaitMs, ownTroubleGapMs, retryGapMs } from './retry-gap.ts';
import type { Exchange } from './send-with-token.ts';

/** Too many requests, and a gateway that can't get through to its server. */
const OVERLOADED = new Set<number | null>([429, 502, 504]);

function resultOf(claim: Claim, outcome: AttemptResult['outcome']): AttemptResult {
  const { deliveryId, tenantKey, endpointKey, lease, epoch, holds, inOrder, probe, cause } = claim;
  return { deliveryId, tenantKey, endpointKey, lease, epoch, holds, inOrder, probe, cause, outcome };
}

/** For trouble of our own, which is no attempt. */
export function release(claim: Claim, error: string, refused?: AttemptResult): AttemptResult {
  return { ...resultOf(claim, 'released'), retryInMs: ownTroubleGapMs(claim.ownTroubles), error, refused };
}

/** What an attempt that has just ended means for its delivery. */
export function judge(
  claim: Claim,
  profile: Profile | undefined,
  { answer, startedAt, durationMs, request }: Exchange,
  refused?: AttemptResult,
): AttemptResult {
  const { retrySchedule, failureLimit, stopsAtGone } = policyOf(profile, claim.endpoint.hasSource);
  const gap =
    claim.cause === 'ping' ? undefined : (claim.endpoint.retrySchedule ?? retrySchedule)[claim.attemptCount];
  const outcome = answer.ok ? 'delivered' : gap === undefined && !claim.probe ? 'abandoned' : 'failed';
  return {
    ...resultOf(claim, outcome),
    retryInMs: outcome === 'failed' && gap !== undefined ? retryGapMs(gap, answer) : undefined,
    failureLimit,
    gone: answer.status === 410 ? stopsAtGone : undefined,
    isAlert: (!claim.endpoint.hasSource && ALERT_TYPES.includes(claim.type)) || undefined,
    number: claim.attemptCount + 1,
    startedAt,
    durationMs,
    address: answer.address,
    status: answer.status,
    excerpt: answer.excerpt,
    isCut: answer.isCut || undefined,
    error: answer.error,
    overloaded: answer.timedOut || OVERLOADED.has(answer.status) || undefined,
    holdMs: (answer.status === 429 && askedWaitMs(answer)) || undefined,
    request,
    refused,
  };
}
