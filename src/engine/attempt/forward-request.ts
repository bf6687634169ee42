import { CONTENT_TYPE } from '../../egress/egress-client.ts';
import type { Keyring } from '../../secrets/keyring.ts';
import { Content } from '../../senders/content.ts';
import { forward, readForwarding } from '../../senders/forwarding.ts';
import { senderFormatOf } from '../../senders/sender-format.ts';
import type { Claim } from './claim-deliveries.ts';
import { forwardedTemplateOf } from './request-template.ts';
import { factsOf, type RequestMakings, type SignedRequest } from './sign-request.ts';

/** What a transform is given of a source's body. */
export async function transformInputOf(claim: Claim, body: Buffer): Promise<string> {
  return (await Content.of(body, readForwarding(claim.forwarding).contentType ?? undefined)).json;
}

/** An attempt behind a source: the sender's request, proven afresh with the sender's secret. */
export function forwardRequest(
  { keyring, settings }: { keyring: Keyring; settings: { BRAND: string } },
  claim: Claim,
  makings: RequestMakings,
): SignedRequest {
  const { endpoint } = claim;
  const format = senderFormatOf(endpoint.profile, endpoint.definition, settings.BRAND);
  const forwarding = readForwarding(claim.forwarding);
  const isTransformed = claim.transform !== null;
  // An untransformed body keeps the content type that it came with, whatever the endpoint's is.
  const contentType = isTransformed ? (makings.contentType ?? CONTENT_TYPE) : forwarding.contentType;
  const { url, headers, hashParameter } = forward(format, forwarding, {
    ...factsOf(claim, makings),
    contentType,
    secret: keyring.open(endpoint.sealedSecret),
  });
  // An endpoint may have had a header of its own before its sender's had that name.
  const taken = Object.keys(headers).map((name) => name.toLowerCase());
  const custom = makings.custom.filter(({ name }) => !taken.includes(name.toLowerCase()));
  const template = forwardedTemplateOf(format, forwarding, endpoint, {
    hashParameter,
    customNames: custom.map(({ name }) => name),
    transformedAs: isTransformed ? contentType : null,
  });
  return { url, contentType, custom, headers, template };
}
