import type { NewEvent } from '../engine/engine.ts';
import { checkEventDepth } from '../events/accept-event.ts';
import { MAX_EVENT_BYTES, MAX_SUBJECTS } from '../events/event-input.ts';
import { depthOf, membersOf } from '../json/cut-json.ts';
import { Content } from '../senders/content.ts';
import { forwardingOf } from '../senders/forwarding.ts';
import { identifyEvent, type SenderIdentity } from '../senders/identify-event.ts';
import type { Proven } from '../senders/sender-format.ts';
import { safeEventId, safeEventType } from './event-names.ts';
import { type Arrival, headerReaderOf, type LiveSource, rawHeaderReaderOf } from './live-sources.ts';

const NO_TYPE = 'unknown';
/** Room for the largest body in Latin-1. As JSON, a control character takes six bytes. */
const MOST_DATA_BYTES = 2 * MAX_EVENT_BYTES + 2;

export type ReadingSource = Pick<LiveSource, 'key' | 'tenantKey' | 'format' | 'subjectsFrom'>;

/** Those that an erasure could name. */
export function subjectsIn(content: Content, paths: readonly string[]): string[] {
  const found = new Set(paths.flatMap((path) => content.valuesAt(path)));
  return [...found].filter((subject) => /^[^\0]{1,256}$/.test(subject) && subject.isWellFormed());
}

function payloadOf(
  content: Content,
  { inBody }: SenderIdentity,
): Pick<NewEvent, 'data' | 'changes' | 'client'> {
  const { kind, json, isPlainJson } = content;
  if (!isPlainJson && Buffer.byteLength(json) > MOST_DATA_BYTES) {
    const start = (kind === 'text' ? JSON.parse(json) : json).slice(0, MOST_DATA_BYTES / 7);
    return { data: JSON.stringify(start), changes: null, client: null };
  }
  if (kind !== 'json') return { data: json, changes: null, client: null };
  // Of a name that is given twice the last one counts, as it will for the receiver's parser.
  const members = json.startsWith('{') ? membersOf(json, { keepLast: true }) : undefined;
  const part = (name: 'data' | 'changes' | 'client'): string | null => {
    const text = inBody[name] ?? members?.get(name) ?? 'null';
    return text === 'null' ? null : text;
  };
  return { data: part('data') ?? json, changes: part('changes'), client: part('client') };
}

/** Makes an event of a verified request. It refuses only JSON that is nested too deeply. */
export async function readEvent(source: ReadingSource, proven: Proven, arrival: Arrival): Promise<NewEvent> {
  const { format, subjectsFrom } = source;
  const { headers, body } = arrival;
  const content = await Content.of(body, headers['content-type']);
  if (content.kind === 'json') checkEventDepth(depthOf(content.json));
  const identity = identifyEvent(format, proven[0], { header: headerReaderOf(arrival), body }, content);
  const { id, type, occurredAt, fingerprint } = identity;
  const subjects = subjectsIn(content, subjectsFrom).slice(0, MAX_SUBJECTS);
  return {
    tenantKey: source.tenantKey,
    sourceKey: source.key,
    // Without an id, equal bodies may still be two events, so neither is dropped.
    id: id ? safeEventId(id) : arrival.id,
    mayRepeat: Boolean(id),
    fingerprint,
    type: type ? safeEventType(type) : NO_TYPE,
    occurredAt: occurredAt ?? arrival.receivedAt,
    subjects: subjects.length > 0 ? subjects : null,
    ...payloadOf(content, identity),
    // Unlike the content's text, this keeps a byte-order mark.
    original: content.isPlainJson ? body.toString() : undefined,
    originalBytes: content.isPlainJson ? undefined : body,
    forwarding: JSON.stringify(forwardingOf(format, proven, rawHeaderReaderOf(arrival), content, identity)),
  };
}
