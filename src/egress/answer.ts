import { STATUS_CODES } from 'node:http';
import type { Reply } from './connection.ts';
import { readExcerpt } from './excerpt.ts';

export type Answer = {
  ok: boolean;
  status: number | null;
  excerpt: string | null;
  /** The body was longer than the excerpt, or its end never came. */
  isCut: boolean;
  /** Null just when `ok`. It holds no path, query, header value or body, so it may be logged and mailed. */
  error: string | null;
  timedOut: boolean;
  retryAfter: string | null;
  /** The address that we were connected to, if it came to that. */
  address: string | null;
};

const ADVICE: Record<number, string> = {
  401: 'Check the secret that it verifies signatures with, and any credentials that it expects.',
  403: 'Check its signature check, and any firewall or CSRF rule in front of it.',
  404: "Check the path in the endpoint's URL.",
  405: 'The URL must accept POST.',
  413: 'Raise its limit on the size of request bodies.',
  415: 'It must accept application/json.',
  429: "If it needs a slower pace, set the endpoint's rateLimit.",
  505: 'It must accept HTTP/1.1.',
};

/** A host name has 253 characters at most. */
const MAX_ORIGIN_LENGTH = 300;

export function answerOf(reply: Reply, origin: string, address: string, secrets: string[]): Answer {
  const ok = reply.status >= 200 && reply.status < 300;
  const { text, isCut } = readExcerpt(reply.body, headerOf(reply, 'content-type'), { secrets });
  return {
    ok,
    status: reply.status,
    excerpt: text,
    isCut: isCut || !reply.whole,
    error: ok ? null : describeStatus(reply, origin),
    timedOut: false,
    retryAfter: headerOf(reply, 'retry-after') ?? null,
    address,
  };
}

export function noAnswer(error: string, timedOut = false, address: string | null = null): Answer {
  return { ok: false, status: null, excerpt: null, isCut: false, error, timedOut, retryAfter: null, address };
}

function describeStatus(reply: Reply, origin: string): string {
  // The standard phrase, since the receiver's own could hold anything.
  const answered = `The receiver answered ${reply.status} ${STATUS_CODES[reply.status] ?? ''}`.trimEnd();
  const location = reply.status < 400 ? headerOf(reply, 'location') : undefined;
  if (location === undefined) {
    return `${answered}. ${ADVICE[reply.status] ?? 'Only a 2xx status counts as delivered.'}`;
  }

  const to = URL.parse(location, origin)?.origin ?? 'null';
  const named = to !== 'null' && to.length <= MAX_ORIGIN_LENGTH;
  const where = named ? ` to ${to === origin ? 'another path on ' : ''}${to}` : '';
  return `${answered}, a redirect${where}. Redirects are never followed: give the endpoint the final URL.`;
}

function headerOf(reply: Reply, name: string): string | undefined {
  const value = reply.headers[name];
  return (Array.isArray(value) ? value[0] : value)?.trim();
}
