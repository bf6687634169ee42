import { randomUUID } from 'node:crypto';
import { partsOf, RawJson } from './raw-json.ts';

/** A UUIDv7, like the server's own: ids that rise keep its index compact. */
export function newEventId(): string {
  const time = Date.now().toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
}

/** With an id, an event can be sent any number of times and is published once. What is no event is left for the server to refuse. */
export function withId<Event extends { id?: string | null }>(event: Event | RawJson): Event | RawJson {
  if (!(event instanceof RawJson)) {
    return typeof event === 'object' && event?.id == null ? { ...event, id: newEventId() } : event;
  }
  const { text } = event;
  if (!text.startsWith('{')) return event;
  const parts = [...partsOf(text)];
  const given = parts.find(({ name }) => name === 'id');
  if (!given) return new RawJson(`{"id":"${newEventId()}"${parts.length > 0 ? ',' : ''}${text.slice(1)}`);
  if (text.slice(given.start, given.end).trim() !== 'null') return event;
  return new RawJson(`${text.slice(0, given.start)}"${newEventId()}"${text.slice(given.end)}`);
}
