import { LRUCache } from 'lru-cache';
import { Batcher } from '../../db/batcher.ts';
import type { Session } from '../../db/database.ts';
import type { Profile } from '../../profiles/profile.ts';
import { BODIES_KEPT_BYTES, BODIES_KEPT_MS, BODIES_READ_BYTES } from '../shared/thresholds.ts';
import { type Claim, type Payload, plainBodyOf } from './claim-deliveries.ts';

type Wanted = { claim: Claim; profile: Profile | undefined };

/**
 * The untransformed bodies of payloads that are too large to come with their claims. Deliveries of one event share
 * one, and it is kept as bytes, outside the heap.
 */
export class LargeBodies {
  readonly #db: Session;
  readonly #recent = new LRUCache<string, Promise<Buffer>>({
    maxSize: BODIES_KEPT_BYTES,
    ttl: BODIES_KEPT_MS,
    ttlAutopurge: true,
  });
  readonly #reads = new Batcher<Wanted, Buffer>({
    maxWeight: BODIES_READ_BYTES,
    weigh: ({ claim }) => claim.payloadBytes,
    flush: (wanted) => this.#read(wanted),
  });

  constructor(db: Session) {
    this.#db = db;
  }

  of(claim: Claim, profile: Profile | undefined): Promise<Buffer> {
    const key = `${claim.eventKey} ${profile?.serial} ${claim.endpoint.organizationName}`;
    const recent = this.#recent.get(key);
    if (recent) return recent;
    const body = this.#reads.add({ claim, profile });
    this.#recent.set(key, body, { size: claim.payloadBytes });
    body.catch(() => this.#recent.delete(key));
    return body;
  }

  async #read(wanted: Wanted[]): Promise<(Buffer | Error)[]> {
    const payloads = await this.#db.prepared<Payload & { place: number }>(
      `select place::integer, payload.* from unnest($1::bigint[]) with ordinality wanted(key, place), lateral (
         select case when source_key = 0 then data else '' end as data, case when source_key = 0 then changes end as changes,
           case when source_key = 0 then client end as client, original, original_bytes as "originalBytes"
         from events where key = wanted.key and erased_at is null limit 1) payload`,
      [wanted.map(({ claim }) => claim.eventKey)],
    );
    return wanted.map(({ claim, profile }, index) => {
      const payload = payloads.find(({ place }) => place === index + 1);
      if (!payload) return new Error('The event was erased just after the claim.');
      return plainBodyOf(claim, profile, payload);
    });
  }
}
