import type { FeedPage } from '../../client/api-types.ts';
import { partsOf, RawJson } from '../../client/raw-json.ts';
import { sharedSecretOf } from '../../src/profiles/algorithms.ts';
import { type Profile, signAttempt } from '../../src/profiles/profile.ts';
import type { Scheme } from '../../src/profiles/scheme.ts';
import type { HeaderFacts } from '../../src/profiles/template.ts';
import { forward, readForwarding } from '../../src/senders/forwarding.ts';
import type { SenderFormat } from '../../src/senders/sender-format.ts';

export type FeedEvent = FeedPage['data'][number];

/** How `listen` makes a request of an event. */
export interface Signer {
  name: string;
  secretOf(bytes: Buffer): string;
  refuseSecret(secret: string): string | undefined;
  publicKeyOf?: ((secret: string) => string) | undefined;
  /** The very body that an endpoint would get. */
  bodyOf(event: FeedEvent, page: FeedPage): Buffer;
  sign(
    event: FeedEvent,
    attempt: HeaderFacts & { url: string; body: Buffer; secret: string },
  ): { url: string; headers: Record<string, string> };
}

/** Standard Webhooks' libraries expect the prefix, although they decode what follows it. */
function secretFor({ algorithm, definition, overlapsSecrets }: Scheme, bytes: Buffer): string {
  const isStandard = overlapsSecrets && definition.signature.key === 'base64';
  return algorithm.secretOf(bytes, isStandard ? 'text' : undefined);
}

function envelopeOf(event: FeedEvent, { organizationName }: FeedPage, profile: Profile): Buffer {
  const { text } = RawJson.of(event);
  const parts = new Map(
    [...partsOf(text)].map(({ name, start, end }) => [name, text.slice(start, end).trim()]),
  );
  const part = (name: 'data' | 'changes' | 'client'): string | null =>
    event[name] === null ? null : (parts.get(name) ?? null);
  return Buffer.from(
    profile.envelope.wrap({
      ...event,
      occurredAt: new Date(event.occurredAt),
      organizationName,
      data: part('data') ?? '{}',
      changes: part('changes'),
      client: part('client'),
    }),
  );
}

/** For published events. */
export function profileSigner(profile: Profile): Signer {
  const { name, scheme } = profile;
  return {
    name,
    secretOf: (bytes) => secretFor(scheme, bytes),
    refuseSecret: scheme.algorithm.refuseSecret,
    publicKeyOf: scheme.algorithm.publicKeyOf,
    bodyOf: (event, page) => envelopeOf(event, page, profile),
    sign(_, attempt) {
      const headers = signAttempt(profile, { ...attempt, secrets: [attempt.secret] });
      return { url: attempt.url, headers: { 'content-type': 'application/json', ...headers } };
    },
  };
}

/** For a source's events. */
export function senderSigner(name: string, format: SenderFormat): Signer {
  const { scheme } = format.proofs[0];
  return {
    name,
    secretOf(bytes) {
      if (format.asksForPassword) return `hookwright:${bytes.toString('hex')}`;
      return scheme ? secretFor(scheme, bytes) : sharedSecretOf(bytes, 'text');
    },
    refuseSecret: (secret) => format.refuseSecret(secret),
    publicKeyOf: scheme?.algorithm.publicKeyOf,
    bodyOf: ({ original, originalBase64 = '' }) =>
      original === null ? Buffer.from(originalBase64, 'base64') : Buffer.from(original),
    sign({ forwarding = readForwarding(null) }, attempt) {
      const { contentType } = forwarding;
      const { url, headers } = forward(format, forwarding, { ...attempt, contentType });
      return { url, headers: { ...(contentType !== null && { 'content-type': contentType }), ...headers } };
    },
  };
}
