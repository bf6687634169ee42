import type { EgressRequest } from '../egress/egress-client.ts';
import { openHeaders } from '../endpoints/endpoint-headers.ts';
import { PROFILES } from '../profiles/profiles.ts';
import type { Services } from '../services.ts';
import type { Claim } from './claim-deliveries.ts';

/** Builds the body and signs it, afresh for each attempt. */
export function prepareRequest({ keyring, settings }: Services, claim: Claim): EgressRequest {
  const profile = PROFILES[claim.profile];
  const body = Buffer.from(
    profile.envelope({ ...claim, id: claim.eventId, occurredAt: new Date(claim.occurredAt) }),
  );
  const signed = profile.sign({
    body,
    secrets: [keyring.open(claim.sealedSecret)],
    eventId: claim.eventId,
    eventType: claim.type,
    deliveryId: claim.deliveryId,
    attempt: claim.attemptCount + 1,
    timestamp: Math.floor(Date.now() / 1000),
    brand: settings.BRAND,
  });
  const custom = openHeaders(keyring, claim.sealedHeaders).map(({ name, value }) => [name, value]);
  const headers = { ...Object.fromEntries(custom), ...signed };
  return { url: claim.url, headers, body, alsoAllowed: claim.allowPrivateTargets };
}
