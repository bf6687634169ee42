import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { SECRET_BYTES } from './algorithms.ts';
import { builtInDefinition, DEFAULT_POLICY, isBuiltIn } from './built-ins.ts';
import type { ProfileDefinition, RetryPolicy } from './definition.ts';
import { Envelope } from './envelope.ts';
import { Scheme, type SigningInput } from './scheme.ts';
import { type HeaderFacts, headerValues } from './template.ts';

/** One wire format, ready to use. The engine treats them all alike, and never looks at `name`. */
export interface Profile {
  name: string;
  definition: ProfileDefinition;
  envelope: Envelope;
  scheme: Scheme;
  /** Differs whenever the definition does, in this process. */
  serial: number;
}

let made = 0;

/** Throws a refusal that names the field, if the definition is unsafe or ambiguous. */
export function makeProfile(name: string, definition: ProfileDefinition): Profile {
  return {
    name,
    definition,
    envelope: new Envelope(definition.body),
    scheme: new Scheme(definition),
    serial: ++made,
  };
}

/** Keeps what is made of a name and its stored JSON, or for a built-in, of its name and the setting BRAND. */
export function keepingResults<Made extends object>(
  make: (name: string, stored: string | null, brand: string) => Made,
): (name: string, stored?: string | null, brand?: string) => Made {
  const kept = new LRUCache<string, Made>({ max: 2000 });
  return (name, stored = null, brand = 'custas') => {
    const key = `${name} ${stored ?? brand}`;
    let result = kept.get(key);
    if (!result) {
      result = make(name, stored, brand);
      kept.set(key, result);
    }
    return result;
  };
}

/** A built-in profile by its name, or else the operator's from its stored JSON. */
export const profileOf = keepingResults((name, stored, brand) => {
  if (isBuiltIn(name)) return makeProfile(name, builtInDefinition(name, brand));
  if (!stored) throw new Error(`The profile ${name} is not defined.`);
  return makeProfile(name, JSON.parse(stored));
});

/** How long an endpoint is tried. One behind a source takes only its signatures from the source's profile. */
export function policyOf(profile: Profile | undefined, hasSource: boolean): RetryPolicy {
  return profile && !hasSource ? profile.definition : DEFAULT_POLICY;
}

export function generateSecret({ scheme, definition }: Profile): string {
  return scheme.algorithm.secretOf(randomBytes(SECRET_BYTES), definition.newSecret);
}

/** The first field by which two profiles send different requests. */
export function wireDifference(one: Profile, other: Profile): string | undefined {
  return (['body', 'headers', 'signature'] as const).find(
    (field) => !isDeepStrictEqual(one.definition[field], other.definition[field]),
  );
}

/** Every header of the profile, for one attempt. */
export function signAttempt(
  { scheme }: Profile,
  attempt: HeaderFacts & Pick<SigningInput, 'url' | 'secrets'>,
): Record<string, string> {
  const { body, url, secrets } = attempt;
  return scheme.sign({ body, url, secrets, values: headerValues(attempt) });
}
