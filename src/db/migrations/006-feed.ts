import { Migration } from '@mikro-orm/migrations';

const SCHEMA = `
-- The last place in the feed that each of a tenant's purges emptied. A row goes when a later purge reaches as
-- far, so most tenants have one.
create table feed_purges (
  tenant_key integer not null references tenants on delete cascade,
  number bigint not null,
  received_at timestamptz not null,
  event_key bigint not null,
  primary key (tenant_key, number)
);

-- Lets a follower of the log notice an old delivery that goes out again.
alter table deliveries add replayed_at timestamptz;
create index deliveries_by_replay on deliveries (tenant_key, replayed_at) where replayed_at is not null;
`;

export class Migration006Feed extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}
