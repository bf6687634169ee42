import type { IncomingMessage } from 'node:http';
import type { Arrival, Endpoint, PublishedEvent } from './ledger.ts';
import { isAsExpected } from './payloads.ts';
import { digestOf } from './request-digest.ts';
import { API_KEY } from './secrets.ts';
import { FORMATS } from './signatures.ts';

/** A signed time is in whole seconds, and the wall clock may drift from the ledger's. */
const TIME_SLACK_MS = 5000;
const MASKED = new Set(['authorization', API_KEY.name, ...Object.values(FORMATS).map((it) => it.signature)]);

export interface Received extends Pick<IncomingMessage, 'url' | 'headers' | 'rawHeaders'> {
  body: Buffer;
  /** The endpoint that its bearer token was issued to. */
  tokenOwner: string | undefined;
}

/** The digest that the log's entry for it must have. */
export function digestAsLogged({ url, headers, rawHeaders, body }: Received): number {
  const shown: [string, string][] = [];
  for (let place = 0; place < rawHeaders.length; place += 2) {
    const name = String(rawHeaders[place]).toLowerCase();
    if (name !== 'connection')
      shown.push([name, MASKED.has(name) ? '[masked]' : String(rawHeaders[place + 1])]);
  }
  return digestOf(`http://${headers.host}${url}`, shown, body);
}

export function inspect(
  { headers, body, tokenOwner }: Received,
  endpoint: Endpoint,
  event: PublishedEvent,
): Pick<Arrival, 'signedWith' | 'flaw'> {
  const format = FORMATS[endpoint.sender ?? 'custas'];
  const time = format.time ? String(headers[format.time]) : '';
  const signedWith = endpoint.secrets.findLastIndex(
    ({ secret }) => headers[format.signature] === format.sign(secret, { id: event.id, time, body }),
  );
  const findFlaw = (): string | undefined => {
    if (!isAsExpected(endpoint, event, { contentType: String(headers['content-type']), body }))
      return 'had the wrong body or content type';
    if (Object.entries(format.others(event)).some(([name, value]) => headers[name] !== value))
      return "lacked a header of its event's";
    const signedAt = Number(time) * 1000;
    const isFresh =
      signedAt > performance.timeOrigin + event.sentAt - TIME_SLACK_MS && signedAt <= Date.now();
    if (format.time && !isFresh) return 'was not signed afresh';
    const hasOwnToken = endpoint.oauth ? tokenOwner === endpoint.id : !headers.authorization;
    const hasOwnKey = headers[API_KEY.name] === (endpoint.behaviour === 'flaky' ? API_KEY.value : undefined);
    return hasOwnToken && hasOwnKey ? undefined : "had other credentials than its endpoint's";
  };
  return { signedWith, flaw: findFlaw() };
}
