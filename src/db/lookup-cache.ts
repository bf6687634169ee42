import { LRUCache } from 'lru-cache';

/** Counted from before the query is sent, so that a change anywhere shows here within a second. */
const FRESH_MS = 750;

/** Remembers what was just read from the database. Lookups of one key share a query; a miss is not kept. */
export class LookupCache<Value> {
  readonly #lookups: LRUCache<string, Promise<Value | undefined>>;

  constructor(keptMs = FRESH_MS) {
    this.#lookups = new LRUCache({ max: 10_000, ttl: keptMs, ttlResolution: 0 });
  }

  async get(key: string, load: () => Promise<Value | undefined>): Promise<Value | undefined> {
    const earlier = this.#lookups.get(key);
    // A query that was sent before this call may miss a row that exists by now, so its miss isn't believed.
    const found = earlier && (await earlier);
    return found ?? this.#lookups.get(key) ?? this.#start(key, load);
  }

  /** Call it after the commit of a change. */
  clear(): void {
    this.#lookups.clear();
  }

  #start(key: string, load: () => Promise<Value | undefined>): Promise<Value | undefined> {
    const lookup = load();
    const forget = (): void => {
      if (this.#lookups.peek(key) === lookup) this.#lookups.delete(key);
    };
    this.#lookups.set(key, lookup);
    lookup.then((value) => value ?? forget(), forget);
    return lookup;
  }
}
