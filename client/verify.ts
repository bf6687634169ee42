import { DEFAULT_PROFILE, PROFILE_NAMES, PROFILES, type ProfileName } from '../src/profiles/profiles.ts';

export type { ProfileName };

export interface WebhookRequest {
  /** The body exactly as it arrived, before any JSON parser. */
  body: string | Uint8Array | ArrayBuffer;
  /** Node's `request.headers`, or fetch's `Headers`. */
  headers: Record<string, string | readonly string[] | undefined> | { get(name: string): string | null };
  /** The endpoint's secret. During a rotation give both: either may match. */
  secret: string | readonly string[];
  /** The default is `custas`. */
  profile?: ProfileName | undefined;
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
 * other. A mistake in the call itself is a TypeError, so that it isn't taken for a forgery.
 */
export function verify<Body = Record<string, unknown>>(request: WebhookRequest): Body {
  const { profile = DEFAULT_PROFILE, brand = 'custas', now = new Date() } = request;
  if (!PROFILE_NAMES.includes(profile))
    throw new TypeError(`profile must be one of ${PROFILE_NAMES.join(', ')}.`);
  const format = PROFILES[profile];
  const body = bytesOf(request.body);
  const header = headerReader(request.headers);
  const secrets = [request.secret].flat();
  if (secrets.length === 0 || secrets.some((secret) => typeof secret !== 'string' || !secret)) {
    throw new TypeError(
      "secret must be the endpoint's secret, or a list of secrets. It is missing or empty.",
    );
  }
  for (const secret of secrets) {
    // Text that isn't base64 would decode to a short or empty key, with which anyone could sign.
    const refusal = format.refuseSecret?.(secret);
    if (refusal) throw new TypeError(refusal);
  }
  const input = { body, header, brand: brand.toLowerCase(), now: Math.floor(now.getTime() / 1000) };
  let reason = '';
  for (const secret of secrets) {
    const result = format.verify({ ...input, secret });
    if (result.ok) return JSON.parse(new TextDecoder().decode(body));
    reason = result.reason;
  }
  throw new VerificationError(reason);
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

function headerReader(headers: WebhookRequest['headers']): (name: string) => string | undefined {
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
