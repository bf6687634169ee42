import { hash } from 'node:crypto';
import { time } from '../input/time.ts';
import { type EventIdentity, identify } from '../profiles/identify.ts';
import type { HeaderReader, Scheme } from '../profiles/scheme.ts';
import type { Found } from './body-paths.ts';
import type { Content } from './content.ts';
import type { Place } from './definition.ts';
import type { Proof } from './proof.ts';
import { headerAt, type SenderFormat } from './sender-format.ts';

export interface SenderIdentity extends Omit<EventIdentity, 'isIdInDoubt'> {
  /** A digest of the type and the body, where the id alone doesn't prove a repeat. */
  fingerprint: string | undefined;
}

/** The signature covers all of this header, and it is meant as an id. */
function isSignedId(scheme: Scheme, name: string): boolean {
  const held = scheme.headers.find((header) => header.name.toLowerCase() === name)?.placeholders ?? [];
  return held.length > 0 && held.every((one) => (one === 'id' || one === 'deliveryId') && scheme.signs(one));
}

function readTime(value: string | undefined): Date | undefined {
  if (value === undefined) return undefined;
  return /^\d{9,10}$/.test(value) ? new Date(Number(value) * 1000) : time.safeParse(value).data;
}

function byPlaces(
  { definition }: SenderFormat,
  { scheme }: Proof,
  header: HeaderReader,
  content: Content,
): EventIdentity {
  const foundAt = (place: Place): Found => {
    const name = headerAt(place);
    if (!name) return content.find(place.slice('body:'.length));
    return { values: [header(name) ?? []].flat(), isInList: false };
  };
  const onlyOf = ({ values }: Found): string | undefined => (values.length === 1 ? values[0] : undefined);
  const idAt = (place: Place): string | undefined => {
    const found = foundAt(place);
    // An element's id is not its list's, even if no other element has one.
    return found.isInList ? undefined : onlyOf(found);
  };
  const { id: ids = [], type: types = [], time: times = [] } = definition;
  const inHeaders = ids.length > 0 && types.length > 0 ? {} : (scheme?.valuesIn(header) ?? {});

  const [idPlace, id] = ids.map((place) => [place, idAt(place)]).find(([, value]) => value) ?? [];
  const idHeader = idPlace && headerAt(idPlace);
  const isSigned = scheme && (idPlace ? !idHeader || isSignedId(scheme, idHeader) : scheme.signs('id'));
  return {
    id: ids.length > 0 ? id : inHeaders.id,
    isIdInDoubt: !isSigned,
    type: types.length > 0 ? types.map((place) => onlyOf(foundAt(place))).find(Boolean) : inHeaders.type,
    occurredAt: readTime(times.map((place) => foundAt(place).values[0]).find(Boolean)),
    inBody: {},
  };
}

/** Which event a verified request carries. Two are the same only if their ids and their fingerprints are. */
export function identifyEvent(
  format: SenderFormat,
  proof: Proof,
  { header, body }: { header: HeaderReader; body: Buffer },
  content: Content,
): SenderIdentity {
  const { envelope } = format.definition;
  const { isIdInDoubt, ...identity } =
    envelope && proof.scheme
      ? identify({ envelope, scheme: proof.scheme }, content.json, header)
      : byPlaces(format, proof, header, content);
  const { id, type, inBody } = identity;
  // A form is not in the profile's envelope, so its `id` may be anything's. And different bytes can decode to U+FFFD.
  const isInDoubt =
    !content.isPlainJson && ((content.kind === 'form' && inBody.id !== undefined) || id?.includes('\uFFFD'));
  if (!id || !(isIdInDoubt || isInDoubt)) return { ...identity, fingerprint: undefined };
  const digest = hash('sha256', Buffer.concat([Buffer.from(JSON.stringify([type])), body]), 'base64url');
  return { ...identity, fingerprint: digest.slice(0, 32) };
}
