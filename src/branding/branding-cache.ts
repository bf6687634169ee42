import type { Session } from '../db/database.ts';
import { LookupCache } from '../db/lookup-cache.ts';
import { waitAtMost } from '../waiting/waiting.ts';
import { type Branding, readBranding, UNBRANDED } from './branding.ts';

const PATIENCE_MS = 2000;

/** The branding, for what reads it on every request. */
export class BrandingCache {
  readonly #db: Session;
  readonly #fresh = new LookupCache<Branding>();
  #last = UNBRANDED;

  constructor(db: Session) {
    this.#db = db;
  }

  /** While PostgreSQL is away this is the last that was read, so the page that says so has the brand too. */
  async read(): Promise<Branding> {
    const load = async (): Promise<Branding> => {
      const reading = readBranding(this.#db).catch(() => undefined);
      this.#last = (await waitAtMost(PATIENCE_MS, reading)) ?? this.#last;
      return this.#last;
    };
    return (await this.#fresh.get('all', load)) ?? this.#last;
  }

  /** Makes a committed change count at once on this process. Others notice within a second. */
  forget(): void {
    this.#fresh.clear();
  }
}
