import type { Session } from '../db/database.ts';

// Each connection of a server process holds a shared advisory lock that names the key it encrypts with.
// Nobody ever waits for these locks. They are there to be seen, and vanish with their process.
const LOCK_CLASS = 0x686f6f6b;

/** 28 bits of the id, which read the same as an integer and as an oid. */
const lockOf = (keyId: string): number => Number.parseInt(keyId.slice(0, 7), 16);

export function announceKeySql(keyId: string): string {
  return `select pg_advisory_lock_shared(${LOCK_CLASS}, ${lockOf(keyId)})`;
}

export async function isOtherKeyInUse(db: Session, keyId: string): Promise<boolean> {
  const holders = await db.sql(
    `select from pg_locks
     where locktype = 'advisory' and classid = $1 and objsubid = 2 and objid <> $2
       and database = (select oid from pg_database where datname = current_database())`,
    [LOCK_CLASS, lockOf(keyId)],
  );
  return holders.length > 0;
}
