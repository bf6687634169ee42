// A sender is data: how it proves itself, where its events' ids and types are, and which of its headers go on.
import type { SchemeDefinition } from '../profiles/definition.ts';
import type { Envelope } from '../profiles/envelope.ts';
import type { HeaderReader } from '../profiles/scheme.ts';

/** Stands where a profile's name would, for a source that has a `scheme`. */
export const OWN_SCHEME = 'scheme';
export const OWN_SCHEME_LABEL = 'Another sender';

/** `header:NAME`, or `body:PATH` with dots. */
export type Place = string;

export type ProofDefinition =
  | (SchemeDefinition & {
      /** It is made afresh if it came, but lets no request in by itself. */
      isWeak?: true;
    })
  | { token: { header: string; prefix?: string } }
  | { basic: true };

/** What a signature's `{url}` and `{body}` stand for. */
export interface Covered {
  url: string;
  body: Buffer;
}

export interface Incoming extends Covered {
  header: HeaderReader;
  now: Date;
}

/** For a sender that signs something else than its URL and its bytes. */
export interface Covering {
  /** Each thing that the sender may have signed, or why nothing can be. */
  incoming(request: Incoming): Covered[] | string;
  outgoing(request: Covered, contentType: string | undefined): Covered & { hashParameter?: string };
}

/** An answer of 200, in the form that a sender asks for. */
export interface Reply {
  contentType: string;
  body: string;
}

export interface SenderDefinition {
  label: string;
  /** Any one lets a request in. Their names are stored with events, so none may change. An event that names none gets the first. */
  proofs: Readonly<Record<string, ProofDefinition>>;
  /** Of each list, the first that a request has. */
  id?: readonly Place[];
  type?: readonly Place[];
  time?: readonly Place[];
  /** Headers that go on as they came, beside those of `id`, `type` and `time`. */
  forward?: readonly string[];
  /** Of a profile. It says where the id, type and time are, and all of the profile's headers are written anew. */
  envelope?: Envelope;
  /** A JSON body goes on as `application/json`, whatever it came as. */
  relabelsJson?: boolean;
  covering?: Covering;
  /** The answer to a POST that only tests the URL. */
  handshake?(body: Buffer): (Reply & { isUnsigned?: true }) | undefined;
  /** It tests the URL with a GET that has `hub.challenge` and `hub.verify_token`. */
  hasVerifyToken?: true;
  /** The sender acts on what it is answered, so it gets this in place of our JSON. */
  reply?: Reply & { userAgent: RegExp };
}
