import { type Profile, signAttempt } from '../../profiles/profile.ts';
import type { HeaderFacts } from '../../profiles/template.ts';
import type { Keyring } from '../../secrets/keyring.ts';
import type { Header } from '../../secrets/sealed-headers.ts';
import type { Claim } from './claim-deliveries.ts';
import { type PrintedTemplate, templateOf } from './request-template.ts';

export interface RequestMakings {
  body: Buffer;
  /** JSON's, if undefined. */
  contentType: string | undefined;
  custom: Header[];
  startedAt: Date;
}

/** What differs between a request that a profile signs and one that a source forwards. */
export interface SignedRequest {
  url: string;
  contentType: string | null | undefined;
  custom: Header[];
  /** Those of the profile, or of the sender. */
  headers: Record<string, string>;
  template: PrintedTemplate;
}

/** What a signature may cover, and a header may say. */
export function factsOf(
  claim: Claim,
  { body, startedAt }: RequestMakings,
): HeaderFacts & { url: string; body: Buffer } {
  const { endpoint, eventId, type: eventType, deliveryId } = claim;
  return {
    url: endpoint.url,
    body,
    eventId,
    eventType,
    deliveryId,
    attempt: claim.attemptCount + 1,
    startedAt,
  };
}

/** Signs the very bytes that go out, afresh for each attempt. */
export function signRequest(
  keyring: Keyring,
  claim: Claim,
  profile: Profile,
  makings: RequestMakings,
): SignedRequest {
  const { endpoint } = claim;
  const { contentType, custom } = makings;
  const secrets: [string, ...string[]] = [keyring.open(endpoint.sealedSecret)];
  if (endpoint.sealedPreviousSecret) secrets.push(keyring.open(endpoint.sealedPreviousSecret));
  return {
    url: endpoint.url,
    contentType,
    custom,
    headers: signAttempt(profile, Object.assign(factsOf(claim, makings), { secrets })),
    template: templateOf(profile, endpoint, {
      customNames: custom.map(({ name }) => name),
      contentType,
      isTransformed: claim.transform !== null,
    }),
  };
}
