import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { CONTENT_TYPE } from '../../egress/egress-client.ts';
import { MASK } from '../../egress/excerpt.ts';
import type { Profile } from '../../profiles/profile.ts';
import { loggedText } from '../../profiles/scheme.ts';
import type { BodyBlank, HeaderBlank, Template } from '../../profiles/template.ts';
import { type Forwarding, forwardedTemplates, type KeptBlank } from '../../senders/forwarding.ts';
import type { SenderFormat } from '../../senders/sender-format.ts';
import { TEMPLATES_KEPT_SIZE } from '../shared/thresholds.ts';
import { allHeaders } from './all-headers.ts';
import type { ClaimedEndpoint } from './claimed-endpoint.ts';

type LoggedHeader = Template<HeaderBlank | KeptBlank>;

/** What an endpoint's requests have in common, as the log stores it. It holds no secret. */
export interface RequestTemplate {
  url: string;
  /** The URL got this parameter, with the body's SHA-256. */
  hashParameter?: string | undefined;
  headers: Record<string, LoggedHeader>;
  /** Null if a transform makes the body. */
  body: Template<BodyBlank> | null;
}

export interface PrintedTemplate {
  /** The JSON of a `RequestTemplate`, on one line. */
  text: string;
  /** Long enough that nobody can make one URL pass for another. */
  digest: string;
  /** The names of the headers that it masks. */
  secretHeaders: string[];
}

/** All that a template depends on, beside the endpoint and its profile. */
interface Makings {
  customNames: string[];
  /** As in the egress request. */
  contentType: string | undefined;
  isTransformed: boolean;
}

/** The same for a source's request, beside the names of what was kept. */
interface ForwardedMakings extends Pick<RequestTemplate, 'hashParameter'>, Pick<Makings, 'customNames'> {
  /** The content type of a transform's result, if there is a transform. */
  transformedAs: string | null;
}

const MASKED: LoggedHeader = [MASK];

function print(
  { url, origin, userAgent }: ClaimedEndpoint,
  { hashParameter, customNames }: Omit<ForwardedMakings, 'transformedAs'>,
  contentType: LoggedHeader | null,
  ofSigner: [name: string, text: LoggedHeader | null][],
  body: RequestTemplate['body'],
): PrintedTemplate {
  const template: RequestTemplate = {
    url,
    hashParameter,
    headers: {
      host: [origin.replace(/^https?:\/\//, '')],
      ...(contentType && { 'content-type': contentType }),
      ...allHeaders<LoggedHeader>(
        customNames.map((name) => ({ name, value: MASKED })),
        Object.fromEntries(ofSigner.map(([name, text]) => [name, text ?? MASKED])),
        [userAgent],
      ),
      'content-length': [['bodyBytes']],
    },
    body,
  };
  const text = JSON.stringify(template);
  const secretHeaders = Object.keys(template.headers).filter((name) => template.headers[name] === MASKED);
  return { text, digest: hash('sha256', text).slice(0, 32), secretHeaders };
}

const printed = new LRUCache<string, PrintedTemplate, () => PrintedTemplate>({
  maxSize: TEMPLATES_KEPT_SIZE,
  sizeCalculation: ({ text }, key) => text.length + key.length,
  memoMethod: (_key, _stale, { context }) => context(),
});

export function templateOf(
  { serial, scheme, envelope }: Profile,
  endpoint: ClaimedEndpoint,
  makings: Makings,
): PrintedTemplate {
  const { customNames, contentType = CONTENT_TYPE, isTransformed } = makings;
  const context = (): PrintedTemplate =>
    print(
      endpoint,
      makings,
      [contentType],
      scheme.headers.map((header) => [header.name, loggedText(header)]),
      isTransformed ? null : envelope.templateFor(endpoint),
    );
  // A header's name has no comma and no space.
  return printed.memo(`${serial} ${endpoint.serial} ${isTransformed} ${customNames} ${contentType}`, {
    context,
  });
}

/** What differs from event to event is a blank, so an endpoint has few templates, and none holds what a sender sent. */
export function forwardedTemplateOf(
  format: SenderFormat,
  forwarding: Forwarding,
  endpoint: ClaimedEndpoint,
  makings: ForwardedMakings,
): PrintedTemplate {
  const { contentType, headers, proofs, values } = forwarding;
  const { transformedAs } = makings;
  const kept: LoggedHeader | null = contentType === null ? null : [['keptContentType']];
  const context = (): PrintedTemplate =>
    print(
      endpoint,
      makings,
      transformedAs ? [transformedAs] : kept,
      forwardedTemplates(format, forwarding),
      transformedAs ? null : [['original']],
    );
  const shape = [
    format.serial,
    endpoint.serial,
    makings,
    kept,
    proofs,
    Object.keys(headers),
    Object.keys(values),
  ];
  return printed.memo(JSON.stringify(shape), { context });
}

/** Tells whether a body that the log has put together again is the one that was sent. It fits an `integer`. */
export function checksumOf(body: Uint8Array): number {
  return crc32(body) | 0;
}
