import { noAnswer } from '../../egress/answer.ts';
import { contentTypeFor } from '../../egress/content-type.ts';
import type { EgressClient } from '../../egress/egress-client.ts';
import { LONGEST_TURN_WAIT_MS } from '../../egress/egress-client.ts';
import type { Logger } from '../../logging/logger.ts';
import type { Metrics } from '../../logging/metrics.ts';
import type { Tracer } from '../../logging/tracer.ts';
import { type Profile, profileOf } from '../../profiles/profile.ts';
import type { Keyring } from '../../secrets/keyring.ts';
import type { Settings } from '../../settings/settings-schema.ts';
import type { Sandbox } from '../../transforms/sandbox.ts';
import type { EngineContext } from '../shared/engine-context.ts';
import { TRANSFORM_RESULT_BYTES } from '../shared/thresholds.ts';
import type { AccessTokens } from './access-tokens.ts';
import type { AttemptResult } from './attempt-result.ts';
import type { Claim, Payload } from './claim-deliveries.ts';
import { plainBodyOf } from './claim-deliveries.ts';
import { transformInputOf } from './forward-request.ts';
import { judge, release } from './judge-answer.ts';
import type { LargeBodies } from './large-bodies.ts';
import type { Reservation } from './memory-shares.ts';
import { type OutgoingBody, send } from './send-request.ts';
import type { StallWatch } from './stall-watch.ts';

export interface SendingServices extends EngineContext {
  settings: Pick<Settings, 'BRAND'>;
  log: Logger;
  metrics: Metrics;
  tracer?: Tracer;
  keyring: Keyring;
  egress: EgressClient;
  sandbox: Sandbox;
}

export interface AttemptTools extends SendingServices {
  stalls: StallWatch;
  largeBodies: LargeBodies;
  tokens: AccessTokens;
}

/** Sends a claimed delivery. It never throws: trouble of our own releases the claim. */
export async function makeAttempt(
  tools: AttemptTools,
  claim: Claim,
  memory?: Reservation,
): Promise<AttemptResult> {
  let refused: AttemptResult | undefined;
  try {
    // Behind a source there is none: the request is its sender's.
    const profile = claim.endpoint.hasSource
      ? undefined
      : profileOf(claim.endpoint.profile, claim.endpoint.definition, tools.settings.BRAND);
    const body = await bodyOf(tools, claim, profile);
    if ('error' in body) {
      const unsent = { answer: noAnswer(body.error), startedAt: new Date(), durationMs: 0 };
      return { ...judge(claim, profile, unsent), transformFailed: true };
    }
    if (claim.transform !== null) memory?.shrinkTo(claim.bytes - TRANSFORM_RESULT_BYTES + body.bytes.length);

    const start = performance.now();
    if (start + LONGEST_TURN_WAIT_MS + claim.endpoint.longestMs > claim.leaseEndsAt)
      return release(claim, 'Too little of the lease was left.');
    const exchange = await send(tools, claim, profile, body, (first) => {
      refused = judge(claim, profile, first);
    });
    if (exchange.answer.status === null && tools.stalls.stalledSince(start)) {
      return release(claim, 'This worker stalled during the attempt.', refused);
    }
    return judge(claim, profile, exchange, refused);
  } catch (error) {
    return release(claim, error instanceof Error ? error.message : String(error), refused);
  }
}

async function bodyOf(
  { largeBodies, sandbox }: AttemptTools,
  claim: Claim,
  profile: Profile | undefined,
): Promise<OutgoingBody | { error: string }> {
  const { data, transform } = claim;
  const { contentType } = claim.endpoint;
  const plain =
    data === null ? await largeBodies.of(claim, profile) : plainBodyOf(claim, profile, claim as Payload);
  if (transform === null) return { bytes: plain, contentType: contentTypeFor(contentType, false) };
  const input = profile ? plain.toString() : await transformInputOf(claim, plain);
  const made = await sandbox.run(transform, input, claim.tenantKey, contentType !== null);
  return made.ok
    ? { bytes: Buffer.from(made.body), contentType: contentTypeFor(contentType, made.isText) }
    : made;
}
