import { Migration } from '@mikro-orm/migrations';

// While a snapshot is open, as during a backup, PostgreSQL keeps every version of a row, and a lookup by a primary key
// reads them all. So what each delivery changes has rows of its own, with no unique index. Their era grows every few
// writes, and a lookup reads only the newest. The writes in between change no index.
const ERA = 'writes bigint not null default 0, era bigint not null default 0';
const STORAGE = 'with (fillfactor = 50, vacuum_truncate = false, autovacuum_vacuum_cost_delay = 0)';

const SCHEMA = `
-- One row for each gate. It changes only under its tenant's lock.
create table meters (
  endpoint_key integer not null references endpoints on delete cascade,
  tickets integer not null default 0,
  ${ERA},
  -- No delivery of an earlier event is parked, pings aside.
  parked_from bigint not null default 0,
  last_success_at timestamptz,
  next_start_at timestamptz,
  wake_at timestamptz
) ${STORAGE};
create index meters_by_era on meters (endpoint_key, era);
create index meters_waking on meters (wake_at) where wake_at is not null;

-- At most one row for each tenant, under the same lock.
create table tenant_meters (
  tenant_key integer not null references tenants on delete cascade,
  tickets integer not null,
  ${ERA},
  -- Its tickets at its last admission, if they were enough to count against others' shares.
  counted integer not null,
  -- It had reached its share then, so more may be waiting.
  at_share boolean not null,
  -- Its starved gates, longest waiting first.
  starved integer[] not null
) ${STORAGE};
create index tenant_meters_by_era on tenant_meters (tenant_key, era);

-- In a database that publishes all its tables for logical replication, a table with no identity can't be updated.
alter table meters replica identity full;
alter table tenant_meters replica identity full;

insert into meters (endpoint_key, tickets, last_success_at, next_start_at, wake_at)
select endpoint_key, tickets, last_success_at, next_start_at, wake_at from gates;
insert into tenant_meters (tenant_key, tickets, counted, at_share, starved)
select tenant_key, sum(g.tickets), coalesce(max(busy.tickets), 0), coalesce(bool_or(at_share), false),
  coalesce(array_agg(endpoint_key order by starved_at) filter (where starved_at is not null), '{}')
from gates g left join busy_tenants busy using (tenant_key) group by tenant_key;

alter table gates drop tickets, drop starved_at, drop last_success_at, drop next_start_at, drop wake_at;
-- It now only names the tenants whose meters may be counted.
alter table busy_tenants drop tickets, drop at_share;

alter table capacity
  -- Nothing was due before due_from when the sweep last looked. That is relied on until due_from_until.
  add due_from timestamptz not null default '-infinity',
  add due_from_until timestamptz not null default '-infinity';
`;

export class Migration029Meters extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}
