import { time } from '../input/time.ts';
import type { BodyPlaceholder } from './envelope.ts';
import type { Profile } from './profile.ts';
import type { HeaderReader } from './scheme.ts';

export interface EventIdentity {
  id: string | undefined;
  /** Two events could have this id: no signature covers it, or it may be that of a part of the request. */
  isIdInDoubt: boolean;
  type: string | undefined;
  occurredAt: Date | undefined;
  /** The JSON text at each place of the envelope. */
  inBody: Partial<Record<BodyPlaceholder, string>>;
}

/** Which event a request in this profile carries. Takes valid JSON. */
export function identify(
  { envelope, scheme }: Pick<Profile, 'envelope' | 'scheme'>,
  json: string,
  header: HeaderReader,
): EventIdentity {
  const inBody = envelope.unwrap(json);
  const inHeaders = scheme.valuesIn(header);
  const unixTime = new Date(Number(inBody.occurredAtUnix) * 1000).toJSON();
  const named = (name: 'id' | 'type'): string | undefined =>
    (scheme.signs(name) ? inHeaders[name] : undefined) ?? scalarText(inBody[name]) ?? inHeaders[name];
  const id = named('id');
  // A body that is outside the envelope may have an object's id in that place.
  const isBodysOwn =
    id === scalarText(inBody.id) && id === (inHeaders.id ?? id) && !envelope.listed.has('id');
  return {
    id,
    isIdInDoubt: !scheme.signs('id') && !isBodysOwn,
    type: named('type'),
    occurredAt: time.safeParse(scalarText(inBody.occurredAt) ?? unixTime).data,
    inBody,
  };
}

/** A string's value, or a number as it was written, since two long ids can round to the same double. */
export function scalarText(json = ''): string | undefined {
  if (json.startsWith('"')) return JSON.parse(json);
  return /^[-\d]/.test(json) ? json : undefined;
}
