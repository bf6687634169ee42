import type { Connection } from './connection.ts';

export const CHANNEL = 'hookwright_outbox';

const TABLES = `
create table hookwright_outbox (
  id bigint generated always as identity primary key,
  -- The event's time and id (a UUIDv7) if it names none. They are fixed here, so that sending it twice is harmless.
  created_at timestamptz not null default clock_timestamp(),
  default_event_id uuid not null default (
    lpad(to_hex((date_part('epoch', clock_timestamp()) * 1000)::bigint), 12, '0')
      || '7' || substr(replace(gen_random_uuid()::text, '-', ''), 14))::uuid,
  set_aside_at timestamptz,
  reason text,
  event text not null
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000, vacuum_truncate = false);
create index hookwright_outbox_waiting on hookwright_outbox (id) where set_aside_at is null;

-- One row: which relay has the turn, through which session, and until when.
create table hookwright_outbox_relay (
  id boolean primary key default true check (id),
  relay uuid,
  pid integer,
  until timestamptz
);
insert into hookwright_outbox_relay default values;`;

/**
 * It doesn't look into the event: PostgreSQL's JSON operators fail on text that Hookwright accepts, such as
 * `\u0000`, and would take the application's transaction with them.
 */
const publishFunction = (quotedSchema: string): string => `
begin
  insert into ${quotedSchema}.hookwright_outbox (event) values (hookwright_publish.event::text);
  if current_setting('hookwright.notify', true) is distinct from 'off' then
    perform pg_notify('${CHANNEL}', '');
  end if;
end`;

/** Installs into the first schema of the search path. Says which, and whether the tables are new. */
export async function installOutbox(connection: Connection): Promise<{ schema: string; created: boolean }> {
  await connection.sql('begin');
  await connection.sql('select pg_advisory_xact_lock(hashtext($1))', [CHANNEL]);
  // Not `if not exists`, with which an index still locks its table against the application's writes.
  const created = (await connection.sql(`select where to_regclass('hookwright_outbox') is null`)).length > 0;
  if (created) await connection.sql(TABLES);
  const [{ schema }] = (await connection.sql(
    `select relnamespace::regnamespace::text as schema from pg_class where oid = 'hookwright_outbox'::regclass`,
  )) as [{ schema: string }];
  await connection.sql(
    `create or replace function ${schema}.hookwright_publish(event json) returns void
     language plpgsql as ${connection.client.escapeLiteral(publishFunction(schema))}`,
  );
  await connection.sql('commit');
  return { schema, created };
}
