import type { Connection } from './connection.ts';
import { CHANNEL } from './install-outbox.ts';

const PAGE_SIZE = 1000;

export interface SetAsideRow {
  id: string;
  setAsideAt: string;
  reason: string;
}

export async function setAside(connection: Connection, id: string, reason: string): Promise<void> {
  await connection.sql('update hookwright_outbox set set_aside_at = now(), reason = $2 where id = $1', [
    id,
    // A reason can quote a field's name, which may hold a NUL or a letter that the database's encoding lacks.
    reason.replace(/[^ -~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`),
  ]);
}

/**
 * A database that isn't in UTF-8 can hold text with no UTF-8 form, and PostgreSQL then refuses every read that
 * meets it, without naming the row. This finds those among the oldest `count` that wait.
 */
export async function setAsideUnreadable(connection: Connection, count: number): Promise<void> {
  await connection.sql(`do $$
    declare
      waiting record;
    begin
      for waiting in select id, event from hookwright_outbox where set_aside_at is null order by id limit ${count} loop
        begin
          perform convert_to(waiting.event, 'UTF8');
        exception when character_not_in_repertoire or untranslatable_character then
          update hookwright_outbox set set_aside_at = now(), reason = 'malformed_json: The event is not UTF-8: ' || sqlerrm
          where id = waiting.id;
        end;
      end loop;
    end $$`);
}

/** Oldest first. */
export async function* listSetAside(connection: Connection): AsyncGenerator<SetAsideRow> {
  for (let after: string | undefined = '0'; after; ) {
    const rows: SetAsideRow[] = await connection.sql(
      `select id, to_char(set_aside_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') as "setAsideAt", reason
       from hookwright_outbox where id > $1 and set_aside_at is not null order by id limit $2`,
      [after, PAGE_SIZE],
    );
    yield* rows;
    after = rows.at(-1)?.id;
  }
}

/** Has these set-aside rows, or all, wait again. Returns the ids of those that did. */
export async function requeue(connection: Connection, ids: string[] | 'all'): Promise<string[]> {
  const rows = await connection.sql<{ id: string }>(
    `update hookwright_outbox set set_aside_at = null, reason = null
     where set_aside_at is not null and ($1::bigint[] is null or id = any($1)) returning id`,
    [ids === 'all' ? null : ids],
  );
  await connection.sql(`notify ${CHANNEL}`);
  return rows.map(({ id }) => id);
}
