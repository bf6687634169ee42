import type { Client, ClientBase, QueryConfig, QueryResult } from 'pg';

/** PostgreSQL's parameters, by name. */
type ServerParameters = Record<string, string | number>;

const pooled = new WeakSet<object>();

/** Whether a pooler stands in between, so that two transactions may run in different sessions, which others use too. */
export const isPooled = (client: ClientBase): boolean => pooled.has(client);

/** A pooler makes up the process id that it gives a client as it connects. */
const GREETING = `select pg_backend_pid() as pid, pg_is_in_recovery() as "isStandby",
  current_setting('synchronous_commit') = 'off' as "losesCommits",
  (select 'lz4' = any(enumvals) from pg_settings where name = 'default_toast_compression') as "hasLz4"`;

const BEGINS = /^(begin|start transaction)\b/;
const ENDS = /^(commit|rollback)$/;

/**
 * The database is the operator's, and may have any defaults. This gives every statement of a new connection the
 * `given` parameters. Those of `ownSession` are set only if the session is ours alone, and the server knows them.
 */
export async function applySettings(
  client: Client,
  given: ServerParameters,
  ownSession: ServerParameters,
): Promise<{ isStandby: boolean }> {
  const [{ pid, isStandby, losesCommits, hasLz4 }] = (await client.query(GREETING)).rows;
  const parameters = {
    ...given,
    ...(losesCommits && { synchronous_commit: 'on' }),
    // Far quicker than the default, for large payloads. Set on a column, it would keep a dump from a server that lacks it.
    ...(hasLz4 && { default_toast_compression: 'lz4' }),
  };
  if (pid !== (client as Client & { processID: number }).processID) setInEachTransaction(client, parameters);
  else {
    await client.query(
      'select set_config(name, value, false) from pg_settings join json_each_text($1) on key = name',
      [{ ...parameters, ...ownSession, default_transaction_isolation: 'read committed' }],
    );
  }
  return { isStandby };
}

/** A lone statement gets a transaction of its own in the same round trip, and no name to be prepared under. */
function setInEachTransaction(client: Client, parameters: ServerParameters): void {
  const sets = Object.entries(parameters).map(([name, value]) => `set local ${name} = '${value}'`);
  const begin = ['begin isolation level read committed', ...sets].join(';');
  const send: (query: QueryConfig) => Promise<QueryResult> = client.query.bind(client);
  let isInTransaction = false;

  async function query(given: string | QueryConfig, parameterValues?: unknown[]): Promise<QueryResult> {
    const { text, values = parameterValues } = typeof given === 'string' ? { text: given } : given;
    if (isInTransaction || ENDS.test(text)) {
      isInTransaction = !ENDS.test(text);
      return send({ text, values });
    }
    if (BEGINS.test(text)) {
      isInTransaction = true;
      return send({ text: begin.replace('begin', text) });
    }
    const socket = client.connection.stream;
    socket.cork();
    const steps = [send({ text: begin }), send({ text, values }), send({ text: 'commit' })] as const;
    socket.uncork();
    // After a failure too, the connection is free only once the transaction has ended.
    await Promise.allSettled(steps);
    return (await Promise.all(steps))[1];
  }
  pooled.add(client);
  Object.assign(client, { query, pipeline: true });
}
