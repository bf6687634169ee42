import { isBuiltIn } from '../profiles/built-ins.ts';
import { keepingResults, type Profile, profileOf } from '../profiles/profile.ts';
import type { HeaderReader } from '../profiles/scheme.ts';
import { SENDERS } from './built-in-senders.ts';
import { type Incoming, OWN_SCHEME, type Place, type SenderDefinition } from './definition.ts';
import { definitionOfScheme } from './own-scheme.ts';
import { makeProof, type Proof } from './proof.ts';

/** The proofs that hold, of which the first is not weak. */
export type Proven = [Proof, ...Proof[]];
export type Verdict = { ok: true; proven: Proven } | { ok: false; reason: string };

export const headerAt = (place: Place): string | undefined =>
  place.startsWith('header:') ? place.slice('header:'.length).toLowerCase() : undefined;

let made = 0;

/** A sender's definition, ready to use. One serves a source's intake, each attempt behind it, and `listen`. */
export class SenderFormat {
  readonly definition: SenderDefinition;
  /** The one that it was made of, if any. */
  readonly profile: Profile | undefined;
  readonly proofs: Proven;
  /** Those that go on as they came. */
  readonly forwardedHeaders: string[];
  /** Those and its proofs', in lower case. No other is read, kept or sent on, but for the content type. */
  readonly headerNames: string[];
  readonly signsUrl: boolean;
  /** Differs whenever the definition does, in this process. */
  readonly serial = ++made;

  /** Throws a refusal that names the field, if the definition is unsafe or ambiguous. */
  constructor(definition: SenderDefinition, profile?: Profile) {
    const { id = [], type = [], time = [], forward = [] } = definition;
    this.definition = definition;
    this.profile = profile;
    this.proofs = Object.entries(definition.proofs).map(([name, proof]) =>
      makeProof(name, proof, profile !== undefined),
    ) as Proven;
    const written = this.proofs.flatMap(({ headers }) => headers.map(([name]) => name.toLowerCase()));
    const named = new Set([
      ...this.proofs.flatMap(({ scheme, header }) => scheme?.headerNames ?? header),
      ...[...id, ...type, ...time].flatMap((place) => headerAt(place) ?? []),
      ...forward.map((name) => name.toLowerCase()),
    ]);
    named.delete('content-type');
    this.headerNames = [...named];
    this.forwardedHeaders = this.headerNames.filter((name) => !written.includes(name));
    this.signsUrl = this.proofs.some(({ scheme }) => scheme?.signs('url'));
  }

  get asksForPassword(): boolean {
    return Object.values(this.definition.proofs).some((proof) => 'basic' in proof);
  }

  refuseSecret(secret: string): string | undefined {
    return this.proofs[0].refuseSecret(secret);
  }

  /** The one that a request seems to bring. */
  offeredProof(header: HeaderReader): Proof {
    const strong = this.proofs.filter(({ isWeak }) => !isWeak);
    const came = (name: string): boolean => header(name.toLowerCase()) !== undefined;
    return (
      strong.find((proof) => came(proof.header)) ??
      strong.find(({ scheme }) => scheme?.verifiedHeaders.some(({ name }) => came(name))) ??
      this.proofs[0]
    );
  }

  /** `secrets` has the current one, and any that it still overlaps. */
  verify(request: Incoming, secrets: readonly string[]): Verdict {
    const offered = this.proofs.filter(({ header }) => request.header(header) !== undefined);
    if (offered.every(({ isWeak }) => isWeak)) {
      const { scheme, header } = this.offeredProof(request.header);
      return { ok: false, reason: `The ${scheme?.verifiedHeaders[0]?.name ?? header} header is missing.` };
    }
    const covered = this.definition.covering?.incoming(request) ?? [request];
    if (typeof covered === 'string') return { ok: false, reason: covered };

    const tries = covered.flatMap((one) =>
      secrets.map((secret) => ({ given: { ...request, ...one }, secret })),
    );
    let firstFailure: Verdict | undefined;
    const proven = offered.filter((proof) =>
      tries.some(({ given, secret }) => {
        const verification = proof.verify(given, secret);
        if (!verification.ok) firstFailure ??= verification;
        return verification.ok;
      }),
    );
    return proven.some(({ isWeak }) => !isWeak)
      ? { ok: true, proven: proven as Proven }
      : (firstFailure as Verdict);
  }
}

function renamed(
  headers: Readonly<Record<string, string>>,
  from: string,
  to: string,
): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, text]) => [name.replace(from, to), text]));
}

/** For a sender that writes what one of our profiles does. */
export function formatOfProfile(profile: Profile): SenderFormat {
  const { name, definition, envelope } = profile;
  const isBranded = name === 'custas' && !('custas-signature' in definition.headers);
  // Custas's own names are a sender's, whatever the operator calls theirs.
  const proofs: Record<string, typeof definition> = isBranded
    ? { brand: definition, custas: profileOf(name).definition }
    : { [name]: definition };
  if (name === 'standard')
    proofs.svix = { ...definition, headers: renamed(definition.headers, 'webhook-', 'svix-') };
  return new SenderFormat(
    { label: definition.label, proofs, envelope, relabelsJson: isBuiltIn(name) },
    profile,
  );
}

/** By a source's `profile`. `stored` is the JSON of its scheme or of the operator's profile. */
export const senderFormatOf = keepingResults((name, stored, brand) => {
  const definition =
    name === OWN_SCHEME && stored ? definitionOfScheme(JSON.parse(stored)) : SENDERS.get(name);
  return definition ? new SenderFormat(definition) : formatOfProfile(profileOf(name, stored, brand));
});
