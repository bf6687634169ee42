import type { EventIdentity } from '../profiles/identify.ts';
import type { AttemptValues, HeaderReader } from '../profiles/scheme.ts';
import { type HeaderBlank, type HeaderFacts, headerValues, type TextTemplate } from '../profiles/template.ts';
import type { Content } from './content.ts';
import { decodeHeader, encodeHeader } from './decode-text.ts';
import type { Proof } from './proof.ts';
import type { Proven, SenderFormat } from './sender-format.ts';
import { withBodyHash } from './twilio.ts';

const JSON_TYPE = 'application/json';

/**
 * What is kept of a request beside its body, so that it can go on. It holds no secret. Header text is as Node reads
 * and writes it, with a character for each byte.
 */
export interface Forwarding {
  contentType: string | null;
  /** By lower-case name. */
  headers: Record<string, string>;
  /** The names of those that held. Each is made afresh. */
  proofs: readonly string[];
  /** What the sender had for the placeholders of its proof's headers. Any other is filled as for a published event. */
  values: Record<string, string>;
}

/** An event of release 0.1.0 has none. It was JSON, and went out in its profile. */
export const readForwarding = (stored: string | null | undefined): Forwarding =>
  stored ? JSON.parse(stored) : { contentType: JSON_TYPE, headers: {}, proofs: [], values: {} };

function valuesThatCame(
  { profile }: SenderFormat,
  { scheme }: Proof,
  raw: HeaderReader,
  { inBody }: Pick<EventIdentity, 'inBody'>,
) {
  const values: Forwarding['values'] = {};
  // A profile's other headers are written from the signed body, and not from what anyone could have changed.
  const isSenders = (name: keyof AttemptValues): boolean =>
    !profile || scheme?.signs(name) || ((name === 'id' || name === 'type') && inBody[name] === undefined);
  for (const header of scheme?.headers ?? []) {
    const text = raw(header.name.toLowerCase());
    if (text === undefined || header.placeholders.every(isFresh)) continue;
    const decoded = decodeHeader(text);
    for (const [name, value] of scheme?.takeApart(header, decoded) ?? []) {
      if (!isFresh(name) && isSenders(name)) values[name] = decoded === text ? value : encodeHeader(value);
    }
  }
  return values;
}

const isFresh = (name: string): name is 'signature' | 'timestamp' | 'timestampMs' =>
  name === 'signature' || name.startsWith('timestamp');

/** `raw` gives a header as Node reads it. */
export function forwardingOf(
  format: SenderFormat,
  proven: Proven,
  raw: HeaderReader,
  content: Content,
  identity: Pick<EventIdentity, 'inBody'>,
): Forwarding {
  const came = format.forwardedHeaders.filter((name) => raw(name) !== undefined);
  return {
    contentType:
      format.definition.relabelsJson && content.isPlainJson ? JSON_TYPE : (raw('content-type') ?? null),
    headers: Object.fromEntries(came.map((name) => [name, raw(name) ?? ''])),
    proofs: proven.map(({ name }) => name),
    values: valuesThatCame(format, proven[0], raw, identity),
  };
}

/** A source's scheme may have changed since the event came, and the one of today wins. */
function partsOf({ proofs }: SenderFormat, forwarding: Forwarding): { made: Proof[]; passed: string[] } {
  const held = proofs.filter(({ name }) => forwarding.proofs.includes(name));
  const made = held.length > 0 ? held : [proofs[0]];
  const isMade = (name: string): boolean =>
    made.some(({ headers }) => headers.some(([written]) => written.toLowerCase() === name));
  return { made, passed: Object.keys(forwarding.headers).filter((name) => !isMade(name)) };
}

export interface Forwarded {
  url: string;
  /** All but the content type. */
  headers: Record<string, string>;
  /** The URL has been given this parameter, with the body's SHA-256. */
  hashParameter: string | undefined;
}

/** One attempt's request to the service behind a source. */
export function forward(
  format: SenderFormat,
  forwarding: Forwarding,
  attempt: HeaderFacts & { url: string; body: Buffer; contentType: string | null; secret: string },
): Forwarded {
  const { url, body, contentType, secret } = attempt;
  const { made, passed } = partsOf(format, forwarding);
  const covered = format.definition.covering?.outgoing({ url, body }, contentType ?? undefined);
  const values = { ...headerValues(attempt), ...forwarding.values };
  const headers = Object.fromEntries(passed.map((name) => [name, forwarding.headers[name] ?? '']));
  for (const proof of made) Object.assign(headers, proof.make(covered ?? attempt, values, secret));
  const { hashParameter } = covered ?? {};
  return { url: hashParameter ? withBodyHash(url, hashParameter, body) : url, headers, hashParameter };
}

/** Blanks of the log's templates, for what an event has kept of its request. */
export type KeptBlank = 'keptContentType' | `keptHeader:${string}` | `keptValue:${string}`;

/** The headers of `forward` as the log keeps them, with null for one that is secret. */
export function forwardedTemplates(
  format: SenderFormat,
  forwarding: Forwarding,
): [name: string, text: TextTemplate<HeaderBlank | KeptBlank> | null][] {
  const { made, passed } = partsOf(format, forwarding);
  const withKept = (text: TextTemplate<HeaderBlank>): TextTemplate<HeaderBlank | KeptBlank> =>
    text.map((part) =>
      typeof part !== 'string' && part[0] in forwarding.values ? [`keptValue:${part[0]}`] : part,
    );
  return [
    ...passed.map((name): [string, TextTemplate<KeptBlank>] => [name, [[`keptHeader:${name}`]]]),
    ...made
      .flatMap(({ headers }) => headers)
      .map(([name, text]): [string, ReturnType<typeof withKept> | null] => [name, text && withKept(text)]),
  ];
}

export function keptValues({
  contentType,
  headers,
  values,
}: Forwarding): Partial<Record<KeptBlank, string | null>> {
  return Object.fromEntries([
    ['keptContentType', contentType],
    ...Object.entries(headers).map(([name, value]) => [`keptHeader:${name}`, value]),
    ...Object.entries(values).map(([name, value]) => [`keptValue:${name}`, value]),
  ]);
}
