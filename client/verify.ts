import { Refusal } from '../src/errors/refusal.ts';
import { BUILT_IN_NAMES, type BuiltInName, builtInDefinition, isBuiltIn } from '../src/profiles/built-ins.ts';
import type { SchemeDefinition } from '../src/profiles/definition.ts';
import { type HeaderReader, Scheme } from '../src/profiles/scheme.ts';

export type { BuiltInName as ProfileName, SchemeDefinition };

export interface WebhookRequest {
  /** The body exactly as it arrived, before any JSON parser. */
  body: string | Uint8Array | ArrayBuffer;
  /** Node's `request.headers`, or fetch's `Headers`. */
  headers: Record<string, string | readonly string[] | undefined> | { get(name: string): string | null };
  /** The endpoint's secret, or for ed25519 its `publicKey`. During a rotation give both: either may match. */
  secret: string | readonly string[];
  /** A built-in profile's name, or any profile's definition, as `GET /v1/profiles/{name}` gives it. The default is `custas`. */
  profile?: BuiltInName | SchemeDefinition | undefined;
  /** The endpoint's URL, exactly as it is registered, for a profile that signs `{url}`. */
  url?: string | undefined;
  /** The operator's word in the `custas` profile's header names. The default is `custas`. */
  brand?: string | undefined;
  /** The time to hold the timestamp against, for a request that was stored. */
  now?: Date | undefined;
}

/** The request is not proven to come from the holder of the secret. Answer it with a 401. */
export class VerificationError extends Error {
  override readonly name = 'VerificationError';
}

/**
 * Returns the parsed body of a request whose signature is right, and throws a `VerificationError` for any
 * other. A body that isn't JSON gives its text, and an empty one undefined.
 * A mistake in the call itself is a TypeError, so that it isn't taken for a forgery.
 */
export function verify<Body = Record<string, unknown>>(request: WebhookRequest): Body {
  const { url, now = new Date() } = request;
  const scheme = schemeOf(request);
  if (scheme.signs('url') && typeof url !== 'string')
    throw new TypeError("url must be the endpoint's URL, since this profile signs it.");
  const body = bytesOf(request.body);
  const header = headerReader(request.headers);
  const secrets = [request.secret].flat();
  if (secrets.length === 0 || secrets.some((secret) => typeof secret !== 'string' || !secret)) {
    throw new TypeError(
      "secret must be the endpoint's secret, or a list of secrets. It is missing or empty.",
    );
  }
  for (const secret of secrets) {
    const refusal = scheme.algorithm.refuseKey(secret);
    if (refusal) throw new TypeError(refusal);
  }
  let reason = '';
  for (const secret of secrets) {
    const result = scheme.verify({ body, header, url, now, secret });
    if (result.ok) return readBody(body) as Body;
    reason = result.reason;
  }
  throw new VerificationError(reason);
}

function readBody(body: Uint8Array): unknown {
  if (body.length === 0) return undefined;
  const text = new TextDecoder().decode(body);
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Reading a definition takes longer than checking a signature. */
const schemes = new Map<string, Scheme>();
const MOST_SCHEMES = 100;

function schemeOf({ profile = 'custas', brand = 'custas' }: WebhookRequest): Scheme {
  if (typeof profile === 'string' ? !isBuiltIn(profile) : !(profile?.headers && profile.signature?.signed)) {
    throw new TypeError(
      `profile must be one of ${BUILT_IN_NAMES.join(', ')}, or a definition with headers and a signature.`,
    );
  }
  const key =
    typeof profile === 'string'
      ? `${profile} ${brand}`
      : JSON.stringify([profile.headers, profile.signature, profile.separator]);
  const kept = schemes.get(key);
  if (kept) return kept;

  try {
    // A copy, since the caller may go on to change its own.
    const scheme = new Scheme(
      typeof profile === 'string'
        ? builtInDefinition(profile, brand.toLowerCase())
        : {
            headers: { ...profile.headers },
            signature: { ...profile.signature },
            separator: profile.separator,
          },
    );
    if (schemes.size === MOST_SCHEMES) schemes.clear();
    schemes.set(key, scheme);
    return scheme;
  } catch (error) {
    throw error instanceof Refusal ? new TypeError(`In profile, ${error.message}`) : error;
  }
}

function bytesOf(body: unknown): Uint8Array {
  if (typeof body === 'string') return Buffer.from(body);
  if (ArrayBuffer.isView(body)) return new Uint8Array(body.buffer, body.byteOffset, body.byteLength);
  if (body instanceof ArrayBuffer) return new Uint8Array(body);
  throw new TypeError(
    'body must be the raw request body, as a string or bytes. The signature covers the exact bytes, so a body ' +
      "that has already been parsed can't be checked. In Express, use express.raw({ type: 'application/json' }) " +
      'on this route, ahead of express.json(). With fetch, use await request.arrayBuffer().',
  );
}

function headerReader(headers: WebhookRequest['headers']): HeaderReader {
  if (typeof headers !== 'object' || headers === null)
    throw new TypeError("headers must be the request's headers.");
  const { get } = headers;
  if (typeof get === 'function') return (name) => get.call(headers, name) ?? undefined;
  const byName = new Map(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
  return (name) => {
    const value = byName.get(name);
    return Array.isArray(value) ? value.join(', ') : (value ?? undefined);
  };
}
