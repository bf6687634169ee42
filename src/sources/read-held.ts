import { setImmediate } from 'node:timers/promises';
import type { TenantContext } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import type { Keyring } from '../secrets/keyring.ts';
import { Content } from '../senders/content.ts';
import { encodeHeader } from '../senders/decode-text.ts';
import { STILL_HELD, TARGET } from './hold-requests.ts';
import type { Arrival } from './live-sources.ts';
import { subjectsIn } from './read-event.ts';
import { Source } from './source-entities.ts';

const STEP_REQUESTS = 200;
/** The largest request fits, so a step is never empty while any are left. */
const STEP_BYTES = 2 ** 20;

export type Held = Arrival & { key: number };

interface Which {
  sourceKey: number;
  afterKey?: number;
  /** Only those that are still held, and that this version of the secret has yet to be tried on. */
  untriedBy?: number;
}

/** Release 0.1.0 held a header as text, where it is now a character for each byte. */
const asBytes = (value: string): string => (/[\u0100-\uffff]/.test(value) ? encodeHeader(value) : value);

/** The next few of a source's held requests, in the order of their arrival. */
export async function readHeld(
  { db, keyring }: { db: Session; keyring: Keyring },
  { sourceKey, afterKey = 0, untriedBy }: Which,
): Promise<Held[]> {
  const rows = await db.sql<Omit<Held, 'receivedAt' | 'target'> & { time: number; sealed: string | null }>(
    `select key::float8, id, round(date_part('epoch', received_at) * 1000) as time, sealed_headers as sealed, headers, body
     from (
       select *, sum(octet_length(body)) over (order by key) as bytes from held_requests
       where source_key = $1 and key > $2 and ($3::integer is null or (tried_version < $3 and ${STILL_HELD}))
       order by key limit $4
     ) step where bytes <= $5 order by step.key`,
    [sourceKey, afterKey, untriedBy, STEP_REQUESTS, STEP_BYTES],
  );
  return rows.map(({ time, sealed, ...row }) => {
    const { [TARGET]: target, ...headers }: Record<string, string> =
      sealed === null ? row.headers : JSON.parse(keyring.open(sealed));
    return {
      ...row,
      target,
      headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, asBytes(value)])),
      receivedAt: new Date(time),
    };
  });
}

/** The keys of a tenant's held requests that would have this subject as events. */
export async function findHeldWithSubject(context: TenantContext, subject: string): Promise<number[]> {
  const sources = await context.db.em.find(Source, { tenantKey: context.tenant.key, deletedAt: null });
  const keys: number[] = [];
  for (const { key: sourceKey, subjectsFrom } of sources) {
    for (let afterKey = 0; subjectsFrom.length > 0; ) {
      const requests = await readHeld(context, { sourceKey, afterKey });
      if (requests.length === 0) break;
      for (const { key, headers, body } of requests) {
        if (subjectsIn(await Content.of(body, headers['content-type']), subjectsFrom).includes(subject))
          keys.push(key);
        afterKey = key;
        // Anybody may have sent these, and other requests must not wait for all of them.
        await setImmediate();
      }
    }
  }
  return keys;
}
