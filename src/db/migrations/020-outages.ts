import { Migration } from '@mikro-orm/migrations';

// It indexes a table that grows with traffic, which only a step that stops anyway may do, as that from 0.1.0 does.
const SCHEMA = `
alter table gates
  -- What keeps it off: owner, failures or gone. Unlike the reason, it follows a later switch-off.
  add disabled_by text,
  add paused_at timestamptz,
  -- An index that named the count would have each failure write the row anew.
  add failing boolean generated always as (active and failures > 0) stored;
create index gates_unwell on gates (endpoint_key) where not active or paused or failing;

-- Only failures leave probe_until set. An owner's later switch-off clears it, and so does a probe's 410.
update gates set disabled_by = case
  when probe_until is not null then 'failures'
  when disabled_reason like '%410 Gone%' then 'gone'
  when disabled_reason like '%in a row failed.' and last_error like 'The receiver answered 410%'
    and (select profile = 'standard' and source_key = 0 from endpoints where key = endpoint_key) then 'gone'
  else 'owner' end
where not active;

-- What was given up can be most of the abandoned. A first-time success changes none of these columns.
create index deliveries_exhausted on deliveries (endpoint_key, abandoned_at)
  where bad_status = 'abandoned' and not abandoned_on_purpose and cause is distinct from 'ping';

alter table endpoint_tasks
  -- A recovery from an outage takes only what was missed or abandoned from this time on.
  add owed_since timestamptz,
  -- A replay takes only this type, and leaves what an attempt from sent_since on has delivered.
  add event_type text collate "C",
  add sent_since timestamptz,
  -- With event_cursor, the last event that a replay has been through.
  add time_cursor timestamptz;

-- Replays that have queued all their events, some of which may still wait.
create table recent_replays (
  key bigint primary key,
  endpoint_key integer not null references endpoints on delete cascade,
  since timestamptz not null,
  until timestamptz not null,
  event_type text collate "C",
  sent_since timestamptz not null,
  queued_by timestamptz not null default clock_timestamp()
);
create index recent_replays_by_endpoint on recent_replays (endpoint_key);
`;

export class Migration020Outages extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}
