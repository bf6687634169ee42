import type { EgressRequest } from '../../egress/egress-client.ts';
import { PROFILES } from '../../profiles/profiles.ts';
import { unixSeconds } from '../../profiles/template.ts';
import type { Keyring } from '../../secrets/keyring.ts';
import type { Header } from '../../secrets/sealed-headers.ts';
import type { Settings } from '../../settings/settings-schema.ts';
import type { Claim } from './claim-deliveries.ts';

/** Joins the headers, as they are sent or as they are logged. */
export function allHeaders<Value>(
  custom: [name: string, value: Value][],
  ofProfile: Record<string, Value>,
  fixed: (text: string) => Value,
): Record<string, Value> {
  const headers = { ...Object.fromEntries(custom), ...ofProfile };
  // Many firewalls turn away a request that has no user agent.
  if (!Object.keys(headers).some((name) => name.toLowerCase() === 'user-agent'))
    headers['user-agent'] = fixed('hookwright/1');
  return headers;
}

/** Signs the very bytes that go out, afresh for each attempt. */
export function signRequest(
  { keyring, settings }: { keyring: Keyring; settings: Pick<Settings, 'BRAND'> },
  claim: Claim,
  { body, custom, startedAt }: { body: Buffer; custom: Header[]; startedAt: Date },
): EgressRequest {
  const overlapped = claim.sealedPreviousSecret ? [keyring.open(claim.sealedPreviousSecret)] : [];
  const signed = PROFILES[claim.profile].sign({
    body,
    secrets: [keyring.open(claim.sealedSecret), ...overlapped],
    eventId: claim.eventId,
    eventType: claim.type,
    deliveryId: claim.deliveryId,
    attempt: claim.attemptCount + 1,
    timestamp: unixSeconds(startedAt),
    brand: settings.BRAND,
  });
  const headers = allHeaders(
    custom.map(({ name, value }) => [name, value]),
    signed,
    String,
  );
  return { url: claim.url, headers, body, alsoAllowed: claim.allowPrivateTargets };
}
