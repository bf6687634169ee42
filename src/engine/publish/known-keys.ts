import { hash } from 'node:crypto';
import type { Session } from '../../db/database.ts';
import { conflict, type Refusal } from '../../errors/refusal.ts';
import { sameJson } from '../../json/same-json.ts';
import { type Content, ERASED_DATA, type KnownEvents, repeats } from './known-events.ts';
import type { NewEvent, NewKey } from './publish-events.ts';

/** A request's idempotency key, with its events for one tenant. */
export interface KeyUse {
  tenantKey: number;
  /** Of the key, which may be made from something that is later erased. */
  digest: string;
  /** A digest of all that tells the events apart, except what an erasure clears. That is compared with what is stored. */
  outline: string;
  events: NewEvent[];
}

interface KeyedRequest {
  events: NewEvent[];
  keyUses: KeyUse[];
  placeOf(refusal: Refusal, index: number): Refusal;
}

const digestOf = (text: string): string => hash('sha256', text, 'base64url');
const nameOf = ({ tenantKey, digest }: KeyUse): string => `${tenantKey} ${digest}`;

/** An event with an id of its own is a repeat by the rule for ids. Any other must be the same in every field. */
function outlineOf({ mayRepeat, id, type, isDated, occurredAt, orderingKey, subjects }: NewEvent): unknown[] {
  return mayRepeat ? [type, id] : [type, isDated ? occurredAt : null, orderingKey, subjects];
}

function isSameEvent(event: NewEvent, earlier: Content): boolean {
  if (!repeats(event, earlier)) return false;
  if (event.mayRepeat || earlier.data === ERASED_DATA) return true;
  return (['changes', 'client'] as const).every((part) =>
    sameJson(event[part] ?? 'null', earlier[part] ?? 'null'),
  );
}

export function usesOf(key: string | undefined, events: NewEvent[]): KeyUse[] {
  if (key === undefined) return [];
  const digest = digestOf(key);
  return [...Map.groupBy(events, ({ tenantKey }) => tenantKey)].map(([tenantKey, own]) => ({
    tenantKey,
    digest,
    outline: digestOf(JSON.stringify(own.map(outlineOf))),
    events: own,
  }));
}

/** Tells a key's first use from its repeats, for the requests of one commit. */
export class KnownKeys {
  /** Those whose key is stored, and whether with the same outline. */
  readonly #stored = new Map<KeyUse, boolean>();
  readonly #firstIds = new Map<NewEvent, string>();
  readonly #taken = new Set<string>();

  static async load(db: Session, uses: KeyUse[]): Promise<KnownKeys> {
    const keys = new KnownKeys();
    if (uses.length === 0) return keys;
    const rows = await db.sql<{ n: number; ids: string[] | null }>(
      `select n::integer, case when found.outline = wanted.outline then event_ids end as ids
       from unnest($1::integer[], $2::text[], $3::text[]) with ordinality wanted(tenant_key, digest, outline, n), lateral (
         select outline, event_ids from idempotency_keys
         where digest = wanted.digest collate "C" and tenant_key = wanted.tenant_key limit 1
       ) found`,
      [
        uses.map(({ tenantKey }) => tenantKey),
        uses.map(({ digest }) => digest),
        uses.map(({ outline }) => outline),
      ],
    );
    for (const { n, ids } of rows) {
      const use = uses[n - 1] as KeyUse;
      keys.#stored.set(use, ids !== null);
      for (const [index, id] of ids?.entries() ?? []) keys.#firstIds.set(use.events[index] as NewEvent, id);
    }
    return keys;
  }

  /** The event under the id that it got the first time, if its request is a repeat. */
  asFirstSent(event: NewEvent): NewEvent {
    const id = this.#firstIds.get(event);
    return id === undefined ? event : { ...event, id, mayRepeat: true };
  }

  /** Another request of this commit has taken the key, and may yet be left out. Only the next commit can tell. */
  mustWait({ keyUses }: KeyedRequest): boolean {
    return keyUses.some((use) => this.#taken.has(nameOf(use)));
  }

  /** As `KnownEvents.takeNew`, but the events of a tenant that has used the key before are never new. */
  async takeNew(
    { events, keyUses, placeOf }: KeyedRequest,
    known: KnownEvents,
  ): Promise<NewEvent[] | Refusal> {
    if (keyUses.length === 0) return known.takeNew(events, placeOf);
    for (const use of keyUses) {
      if (!this.#stored.has(use) || (await this.#isRepeat(use, known))) continue;
      const message =
        'This Idempotency-Key has been used for other events. A retry must send the same ones, with the same occurredAt. New events need a key of their own.';
      return conflict('idempotency_key_reused', message, 'idempotency-key');
    }
    const rest = events.filter((event) => !this.#firstIds.has(event));
    const fresh = await known.takeNew(rest, (refusal, index) =>
      placeOf(refusal, events.indexOf(rest[index] as NewEvent)),
    );
    if (Array.isArray(fresh)) for (const use of this.#firstUses(keyUses)) this.#taken.add(nameOf(use));
    return fresh;
  }

  /** What to store beside a request's `fresh` events. */
  newKeysOf({ keyUses }: KeyedRequest, fresh: NewEvent[]): NewKey[] {
    return this.#firstUses(keyUses).map(({ events, ...key }) => ({
      ...key,
      eventIds: events.map(({ id }) => id),
      eventId: ((fresh.findLast(({ tenantKey }) => tenantKey === key.tenantKey) ?? events.at(-1)) as NewEvent)
        .id,
    }));
  }

  #firstUses(uses: KeyUse[]): KeyUse[] {
    return uses.filter((use) => !this.#stored.has(use));
  }

  async #isRepeat(use: KeyUse, known: KnownEvents): Promise<boolean> {
    if (!this.#stored.get(use)) return false;
    for (const event of use.events) {
      // Retention may have removed some of a batch.
      const earlier = await known.find(this.asFirstSent(event));
      if (earlier && !isSameEvent(event, earlier)) return false;
    }
    return true;
  }
}

/** If so, nothing that comes with the key is published for the tenant. */
export async function isKeyUsed(db: Session, tenantKey: number, key: string): Promise<boolean> {
  const rows = await db.sql('select from idempotency_keys where digest = $1 and tenant_key = $2', [
    digestOf(key),
    tenantKey,
  ]);
  return rows.length > 0;
}
