import type { Session } from '../db/database.ts';
import { sameJson } from '../json/same-json.ts';
import { conflict, type Refusal } from '../refusal.ts';
import type { NewEvent } from './store-events.ts';

type Content = Pick<NewEvent, 'tenantKey' | 'id' | 'type' | 'data'>;

const keyOf = ({ tenantKey, id }: Content): string => `${tenantKey} ${id}`;

/** Tells new events from repeats, among those stored and those about to be. */
export class KnownEvents {
  readonly #known: Map<string, Content>;

  private constructor(stored: Content[]) {
    this.#known = new Map(stored.map((event) => [keyOf(event), event]));
  }

  static async load(db: Session, events: NewEvent[]): Promise<KnownEvents> {
    const suspects = events.filter(({ mayRepeat }) => mayRepeat);
    if (suspects.length === 0) return new KnownEvents([]);
    const stored = await db.sql<Content>(
      `select found.* from unnest($1::integer[], $2::text[]) wanted(tenant_key, id), lateral (
         select tenant_key as "tenantKey", id, type, data from events
         where id = wanted.id collate "C" and tenant_key = wanted.tenant_key limit 1
       ) found`,
      [suspects.map(({ tenantKey }) => tenantKey), suspects.map(({ id }) => id)],
    );
    return new KnownEvents(stored);
  }

  /**
   * Returns the new events of one request, which are known from now on. If one reuses an id for other
   * content, the request is refused whole and leaves no trace.
   */
  admit(request: NewEvent[], placeOf: (refusal: Refusal, index: number) => Refusal): NewEvent[] | Refusal {
    const fresh = new Map<string, NewEvent>();
    for (const [index, event] of request.entries()) {
      const earlier = fresh.get(keyOf(event)) ?? this.#known.get(keyOf(event));
      if (!earlier) fresh.set(keyOf(event), event);
      else if (earlier.type !== event.type || !sameJson(earlier.data, event.data)) {
        const message = `The id ${event.id} is taken by an event with another type or other data.`;
        return placeOf(conflict('event_id_reused', message, 'id'), index);
      }
    }
    for (const [key, event] of fresh) this.#known.set(key, event);
    return [...fresh.values()];
  }
}
