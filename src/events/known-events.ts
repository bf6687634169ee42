import type { Session } from '../db/database.ts';
import { sameJson } from '../json/same-json.ts';
import { conflict, type Refusal } from '../refusal.ts';
import { type NewEvent, PUBLISHED } from './store-events.ts';

type Content = Pick<NewEvent, 'tenantKey' | 'sourceKey' | 'id' | 'type' | 'data'>;

const keyOf = ({ tenantKey, sourceKey, id }: Content): string => `${tenantKey} ${sourceKey} ${id}`;

/** A source drops an id that it has seen, whatever comes with it. */
function repeats(event: Content, earlier: Content): boolean {
  return event.sourceKey !== PUBLISHED || (earlier.type === event.type && sameJson(earlier.data, event.data));
}

/** Tells new events from repeats, among those stored and those about to be. */
export class KnownEvents {
  readonly #db: Session;
  readonly #known: Map<string, Content>;

  private constructor(db: Session, stored: Content[]) {
    this.#db = db;
    this.#known = new Map(stored.map((event) => [keyOf(event), event]));
  }

  static async load(db: Session, events: NewEvent[]): Promise<KnownEvents> {
    const suspects = events.filter(({ mayRepeat }) => mayRepeat);
    if (suspects.length === 0) return new KnownEvents(db, []);
    // A small batch may name the ids of 1,000 large events, so no more is read than about what was offered.
    const stored = await db.sql<Content>(
      `select found.* from unnest($1::integer[], $2::integer[], $3::text[]) wanted(tenant_key, source_key, id), lateral (
         select tenant_key as "tenantKey", source_key as "sourceKey", id, type, case when octet_length(data) <= bytes then data end as data
         from events
         where id = wanted.id collate "C" and tenant_key = wanted.tenant_key and source_key = wanted.source_key limit 1
       ) found`,
      [
        suspects.map(({ tenantKey }) => tenantKey),
        suspects.map(({ sourceKey }) => sourceKey),
        suspects.map(({ id }) => id),
      ],
    );
    return new KnownEvents(db, stored);
  }

  /**
   * Returns the new events of one request, which are known from now on. If one reuses an id for other
   * content, the request is refused whole and leaves no trace.
   */
  async admit(
    request: NewEvent[],
    placeOf: (refusal: Refusal, index: number) => Refusal,
  ): Promise<NewEvent[] | Refusal> {
    const fresh = new Map<string, NewEvent>();
    for (const [index, event] of request.entries()) {
      const known: Content | undefined = fresh.get(keyOf(event)) ?? this.#known.get(keyOf(event));
      const earlier = known?.data === null ? await this.#readWhole(known) : (known as NewEvent | undefined);
      if (!earlier) fresh.set(keyOf(event), event);
      else if (!repeats(event, earlier)) {
        const message = `The id ${event.id} is taken by an event with another type or other data.`;
        return placeOf(conflict('event_id_reused', message, 'id'), index);
      }
    }
    for (const [key, event] of fresh) this.#known.set(key, event);
    return [...fresh.values()];
  }

  async #readWhole({ tenantKey, id }: Content): Promise<Pick<NewEvent, 'type' | 'data'> | undefined> {
    const [event] = await this.#db.sql<Pick<NewEvent, 'type' | 'data'>>(
      'select type, data from events where id = $1 and tenant_key = $2',
      [id, tenantKey],
    );
    return event;
  }
}
