import type { Session } from '../db/database.ts';
import type { Keyring } from '../secrets/keyring.ts';

const STEP_SIZE = 500;

/** Encrypts the headers of the requests that an older release has held in clear. */
export async function sealOlderHeld({ db, keyring }: { db: Session; keyring: Keyring }): Promise<void> {
  for (;;) {
    const rows = await db.sql<{ key: string; headers: string }>(
      'select key, headers::text from held_requests where sealed_headers is null order by key limit $1',
      [STEP_SIZE],
    );
    if (rows.length === 0) return;
    // A row that is locked is being released, removed, or sealed by another process.
    const sealed = await db.sql(
      `update held_requests set headers = '{}', sealed_headers = ($2::text[])[array_position($1::bigint[], key)]
       where key = any(array(
         select key from held_requests where key = any($1) and sealed_headers is null for no key update skip locked))
       returning key`,
      [rows.map(({ key }) => key), rows.map(({ headers }) => keyring.seal(headers))],
    );
    if (sealed.length === 0) return;
  }
}
