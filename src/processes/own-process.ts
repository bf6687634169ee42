import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Session } from '../db/database.ts';
import { codeOf, isLockTimeout, isOutage, READ_ONLY } from '../db/database-errors.ts';
import { returns, routine } from '../db/routine.ts';
import { waitAtMost } from '../waiting/waiting.ts';
import { CHECK_IN_EVERY_MS } from './running-processes.ts';

export const tryWriting = routine('try_writing', { onDisk: 'boolean' }, returns<void>('void'));

const DISK_FULL = '53100';
/** Each trial takes a page, and anyone may ask for /readyz. */
const DISK_TRIAL_GAP_MS = 1000;
const LOCK_PATIENCE_MS = 1500;
const CHECK_OUT_PATIENCE_MS = 1000;

const CHECK_IN = `
  insert into processes values ($1, $2, $3, now()) on conflict (id) do update set seen_at = now()
  returning exists(select from releases where id = $2) as "hasRelease",
    exists(select from encryption_checks where key_id = $3) as "hasKey"`;

/** This API or worker, as `migrate` and `reencrypt` see it. A row does it, since a pooler keeps no session's locks. */
export class OwnProcess {
  readonly #db: Session;
  readonly #row: [id: string, release: string, keyId: string];
  readonly #ended = new AbortController();
  #diskTriedAt = Number.NEGATIVE_INFINITY;

  constructor(db: Session, keyId: string) {
    this.#db = db;
    this.#row = [randomUUID(), db.release, keyId];
  }

  async start(): Promise<void> {
    await this.#db.sql(CHECK_IN, this.#row);
    await this.#db.sql(
      `with gone as (delete from processes where id in (
         select id from processes where seen_at < now() - interval '1 day' for update skip locked))
       update releases set started_at = now() where id = $1`,
      [this.#db.release],
    );
    void this.#keepCheckingIn();
  }

  /** Commits, and throws the reason if this process could not store an event or a result. It quotes no server's words. */
  async checkReady(): Promise<void> {
    const fail = (error: unknown): Promise<never> => Promise.reject(new Error(reasonFor(error)));
    const [found] = await this.#db
      .sql<{ hasRelease: boolean; hasKey: boolean }>(CHECK_IN, this.#row)
      .catch(fail);
    if (!found?.hasRelease)
      throw new Error('A newer Hookwright has migrated the database. Run that version.');
    if (!found.hasKey)
      throw new Error('The secrets have moved to another key. Restart with it first in ENCRYPTION_KEY.');
    const onDisk = performance.now() - this.#diskTriedAt > DISK_TRIAL_GAP_MS;
    await tryWriting(this.#db.withLockTimeout(LOCK_PATIENCE_MS), { onDisk }).catch(fail);
    if (onDisk) this.#diskTriedAt = performance.now();
  }

  async stop(): Promise<void> {
    this.#ended.abort();
    const checkedOut = this.#db.sql('delete from processes where id = $1', [this.#row[0]]).catch(() => {});
    await waitAtMost(CHECK_OUT_PATIENCE_MS, checkedOut);
  }

  async #keepCheckingIn(): Promise<void> {
    const { signal } = this.#ended;
    while (await sleep(CHECK_IN_EVERY_MS, true, { signal }).catch(() => false)) {
      await this.#db.sql(CHECK_IN, this.#row).catch(() => {});
    }
  }
}

function reasonFor(error: unknown): string {
  const code = codeOf(error);
  if (code === READ_ONLY) return 'PostgreSQL is read-only.';
  if (code === DISK_FULL) return "PostgreSQL's disk is full.";
  if (isLockTimeout(error)) return "PostgreSQL's tables are locked.";
  return isOutage(error) ? 'No answer from PostgreSQL.' : `PostgreSQL refuses to write (error ${code}).`;
}
