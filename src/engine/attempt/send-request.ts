import type { EgressClient } from '../../egress/egress-client.ts';
import type { Identity } from '../../egress/identity.ts';
import { requestToken } from '../../egress/token-request.ts';
import type { Profile } from '../../profiles/profile.ts';
import type { Keyring } from '../../secrets/keyring.ts';
import { type Header, openHeaders } from '../../secrets/sealed-headers.ts';
import type { Settings } from '../../settings/settings-schema.ts';
import type { AccessTokens } from './access-tokens.ts';
import { allHeaders } from './all-headers.ts';
import type { Claim } from './claim-deliveries.ts';
import { openCredentials } from './credentials.ts';
import { forwardRequest } from './forward-request.ts';
import { checksumOf } from './request-template.ts';
import { type Exchange, sendWithToken } from './send-with-token.ts';
import { signRequest } from './sign-request.ts';

interface Tools {
  settings: Pick<Settings, 'BRAND'>;
  keyring: Keyring;
  egress: EgressClient;
  tokens: AccessTokens;
}

export interface OutgoingBody {
  bytes: Buffer;
  contentType: string | undefined;
}

/** Signs a body and posts it, with the endpoint's credentials. */
export function send(
  tools: Tools,
  claim: Claim,
  profile: Profile | undefined,
  body: OutgoingBody,
  noteRefused: (first: Exchange) => void,
): Promise<Exchange> {
  const { keyring, egress, tokens } = tools;
  const custom = openHeaders(keyring, claim.sealedHeaders);
  if (claim.credentials === null) return sendRequest(tools, claim, profile, { body, custom });

  const { identity, oauth2 } = openCredentials(keyring, claim.credentials);
  if (!oauth2) return sendRequest(tools, claim, profile, { body, custom, identity });
  // Custom headers are for the receiver alone.
  const way = {
    identity,
    headers: allHeaders([], {}, claim.endpoint.userAgent),
    alsoAllowed: claim.endpoint.allowPrivateTargets,
  };
  return sendWithToken(
    (refused) => tokens.get(identity.id, () => requestToken(egress, oauth2, way), refused),
    (token) => {
      const bearer = { name: 'authorization', value: `Bearer ${token}` };
      return sendRequest(tools, claim, profile, { body, custom: [...custom, bearer], identity });
    },
    noteRefused,
  );
}

async function sendRequest(
  tools: Tools,
  claim: Claim,
  profile: Profile | undefined,
  { body, custom, identity }: { body: OutgoingBody; custom: Header[]; identity?: Identity },
): Promise<Exchange> {
  const startedAt = new Date();
  const start = performance.now();
  const { bytes, contentType } = body;
  const makings = { body: bytes, contentType, custom, startedAt };
  const signed = profile
    ? signRequest(tools.keyring, claim, profile, makings)
    : forwardRequest(tools, claim, makings);
  const { template } = signed;
  const { userAgent, timeoutMs, allowPrivateTargets } = claim.endpoint;
  const answer = await tools.egress.post({
    url: signed.url,
    headers: allHeaders(signed.custom, signed.headers, userAgent),
    secretHeaders: template.secretHeaders,
    body: bytes,
    contentType: signed.contentType,
    timeoutMs,
    alsoAllowed: allowPrivateTargets,
    identity,
  });
  const durationMs = Math.round(performance.now() - start);
  const transformed = claim.transform === null ? undefined : bytes;
  return { answer, startedAt, durationMs, request: { template, checksum: checksumOf(bytes), transformed } };
}
