import type { Session } from '../../db/database.ts';
import { tableRoutine } from '../../db/routine.ts';
import { conflict, type Refusal } from '../../errors/refusal.ts';
import { sameJson } from '../../json/same-json.ts';
import { REPEAT_SLACK_BYTES } from '../shared/thresholds.ts';
import { type NewEvent, PUBLISHED } from './publish-events.ts';

/** What an erased event has for `data`. A published event's is always an object. */
export const ERASED_DATA = 'null';

export type Content = Pick<
  NewEvent,
  'tenantKey' | 'sourceKey' | 'id' | 'type' | 'data' | 'changes' | 'client' | 'fingerprint'
>;
/** The payload is null if it was left in the database for its size. */
type Known = Content | (Omit<Content, 'data'> & { data: null });

export const findKnownEvents = tableRoutine(
  'find_known_events',
  { tenantKeys: 'integer[]', sourceKeys: 'integer[]', ids: 'text[]', sizes: 'integer[]' },
  {
    tenantKey: 'integer',
    sourceKey: 'integer',
    id: 'text',
    type: 'text',
    fingerprint: 'text?',
    data: 'text?',
    changes: 'text?',
    client: 'text?',
  },
);

const bytesOf = ({ data, changes, client }: Content): number =>
  Buffer.byteLength(data) + Buffer.byteLength(changes ?? '') + Buffer.byteLength(client ?? '');

export const keyOf = ({ tenantKey, sourceKey, id }: Known): string => `${tenantKey} ${sourceKey} ${id}`;

/** A source drops a signed id that it has seen, whatever comes with it. An erased event has no data to compare. */
export function repeats(event: Content, earlier: Content): boolean {
  if (event.sourceKey !== PUBLISHED) return (event.fingerprint ?? null) === (earlier.fingerprint ?? null);
  return earlier.type === event.type && (earlier.data === ERASED_DATA || sameJson(earlier.data, event.data));
}

/** Tells new events from repeats, among those stored and those about to be. */
export class KnownEvents {
  readonly #db: Session;
  readonly #known: Map<string, Known>;

  private constructor(db: Session, stored: Known[]) {
    this.#db = db;
    this.#known = new Map(stored.map((event) => [keyOf(event), event]));
  }

  static async load(db: Session, events: NewEvent[]): Promise<KnownEvents> {
    const suspects = events
      .filter(({ mayRepeat }) => mayRepeat)
      .flatMap((event) => (event.namesakeId ? [event, { ...event, id: event.namesakeId }] : event));
    if (suspects.length === 0) return new KnownEvents(db, []);
    // A small batch may name the ids of 1,000 large events, so no more is read than about what was offered.
    const stored = await findKnownEvents(db, {
      tenantKeys: suspects.map(({ tenantKey }) => tenantKey),
      sourceKeys: suspects.map(({ sourceKey }) => sourceKey),
      ids: suspects.map(({ id }) => id),
      sizes: suspects.map((event) => bytesOf(event) + REPEAT_SLACK_BYTES),
    });
    return new KnownEvents(db, stored);
  }

  /**
   * Returns the new events of one request, which are known from now on. If one reuses an id for other
   * content, the request is refused whole and leaves no trace.
   */
  async takeNew(
    request: NewEvent[],
    placeOf: (refusal: Refusal, index: number) => Refusal,
  ): Promise<NewEvent[] | Refusal> {
    const fresh = new Map<string, NewEvent>();
    for (const [index, event] of request.entries()) {
      const known = fresh.get(keyOf(event)) ?? this.#known.get(keyOf(event));
      const earlier = known?.data === null ? await this.#readWhole(known) : known;
      const wasRenamed = event.namesakeId && this.#known.has(keyOf({ ...event, id: event.namesakeId }));
      if (!earlier && !wasRenamed) fresh.set(keyOf(event), event);
      else if (!earlier || !repeats(event, earlier)) {
        const message = `The id ${event.id} is taken by an event with another type or other data.`;
        return placeOf(conflict('event_id_reused', message, 'id'), index);
      }
    }
    for (const [key, event] of fresh) this.#known.set(key, event);
    return [...fresh.values()];
  }

  /** The event that has this one's id, if it was among those loaded. */
  async find(event: Content): Promise<Content | undefined> {
    const known = this.#known.get(keyOf(event));
    return known?.data === null ? this.#readWhole(known) : known;
  }

  async #readWhole(known: Known): Promise<Content | undefined> {
    const [row] = await this.#db.sql<Pick<Content, 'data' | 'changes' | 'client'>>(
      'select data, changes, client from events where id = $1 and tenant_key = $2 and source_key = $3',
      [known.id, known.tenantKey, known.sourceKey],
    );
    return row && { ...known, ...row };
  }
}

/** Whether publishing the event would be a repeat. */
export async function isStored(db: Session, event: NewEvent): Promise<boolean> {
  const known = await KnownEvents.load(db, [event]);
  const fresh = await known.takeNew([event], (refusal) => refusal);
  return Array.isArray(fresh) && fresh.length === 0;
}
