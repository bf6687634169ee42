import pg from 'pg';
import { applySettings, isPooled } from '../src/db/connection-settings.ts';
import { describeError } from '../src/db/database-errors.ts';
import { StartupError } from '../src/errors/startup-error.ts';
import { readPostgresUrl } from '../src/input/server-url.ts';
import { waitAtMost } from '../src/waiting/waiting.ts';

const UNDEFINED_TABLE = '42P01';
const CONNECT_TIMEOUT_MS = 5000;
/** Silence for this long means a dead connection. */
const QUERY_TIMEOUT_MS = 20_000;
const CLOSE_TIMEOUT_MS = 2000;

/** The outbox swings between empty and huge faster than its statistics follow, so only its indexes may be used. */
const PLANNING = { jit: 'off', enable_seqscan: 'off', enable_bitmapscan: 'off' };
/** These end the session of a relay that froze, which would keep PostgreSQL from clearing its queue of notifications. */
const PATIENCE = { idle_session_timeout: '60s', tcp_user_timeout: '60s' };

/** One connection to the operator's own database. Statements run in the order that they are given. */
export class Connection {
  readonly client: pg.Client;
  #last: Promise<unknown> = Promise.resolve();

  constructor(url: string) {
    const read = readPostgresUrl(url);
    if ('refusal' in read) throw new StartupError(`--from ${read.refusal}.`);
    try {
      this.client = new pg.Client({
        connectionString: read.url,
        connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
        query_timeout: QUERY_TIMEOUT_MS,
        fallback_application_name: 'hookwright outbox',
      });
    } catch (error) {
      throw explain(error);
    }
    // The next statement reports it.
    this.client.on('error', () => {});
  }

  async open(): Promise<void> {
    await this.client.connect();
    await applySettings(this.client, PLANNING, PATIENCE);
  }

  /** Behind a pooler it has no session of its own, and so can't listen. */
  get isPooled(): boolean {
    return isPooled(this.client);
  }

  async sql<Row>(text: string, parameters: unknown[] = []): Promise<Row[]> {
    const result = this.#last.then(() => this.client.query(text, parameters));
    this.#last = result.catch(() => {});
    return (await result).rows;
  }

  /** Lets the statements that were given finish, unless the server has gone silent. */
  async close(): Promise<void> {
    const ended = this.#last.then(() => this.client.end());
    await waitAtMost(CLOSE_TIMEOUT_MS, ended);
    this.client.connection.stream.destroy();
  }
}

/** For a command that runs once, and tells a person what went wrong. */
export async function withConnection<Result>(
  url: string,
  work: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  const connection = new Connection(url);
  try {
    await connection.open();
    return await work(connection);
  } catch (error) {
    throw explain(error);
  } finally {
    await connection.close();
  }
}

/** Never quotes the URL, which holds a password. */
export function explain(error: unknown): StartupError {
  const { code, message } = describeError(error);
  return new StartupError(
    code === UNDEFINED_TABLE
      ? 'That database has no outbox. Run `hookwright outbox install` with the same --from first.'
      : `The database in --from can't be used: ${message}`,
  );
}
