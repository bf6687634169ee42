import type { Connection } from './connection.ts';

/** How long a relay that is frozen or cut off keeps the others waiting. */
const TURN_MS = 10_000;
export const RENEW_MS = 2000;

/**
 * Makes one relay the active one. It is no advisory lock, because a frozen relay's session would hold that for
 * ever. Order doesn't rest on it: each relay sends a key's rows from the oldest on, and repeats are dropped.
 */
export class Turn {
  readonly #connection: Connection;
  readonly #relayId: string;
  #endsAt = 0;

  constructor(connection: Connection, relayId: string) {
    this.#connection = connection;
    this.#relayId = relayId;
  }

  /** Takes or renews the turn. That of a relay whose session has ended is free at once. */
  async take(): Promise<boolean> {
    const endsAt = performance.now() + TURN_MS;
    const taken = await this.#connection.sql(
      `update hookwright_outbox_relay r set relay = $1, pid = pg_backend_pid(), until = now() + $2
       where relay = $1 or until < now() or not exists(select from pg_stat_activity where pid = r.pid)
       returning id`,
      [this.#relayId, `${TURN_MS} ms`],
    );
    this.#endsAt = taken.length > 0 ? endsAt : 0;
    return taken.length > 0;
  }

  /** Throws if another relay may have taken over. */
  check(): void {
    if (performance.now() > this.#endsAt) throw new Error("This relay's turn has ended.");
  }
}
