import { Migration } from '@mikro-orm/migrations';

// A delivery that is made with its event and succeeds at once enters none of these indexes.
const SCHEMA = `
create index deliveries_in_trouble_by_tenant on deliveries (tenant_key, trouble, id) where trouble is not null;

-- A delivery's id tells when its event was received, to within a second. These hold the exceptions: those
-- that a recovery or a send made later, and those made just after the clock was set back.
create index deliveries_made_late on deliveries (tenant_key, id desc, received_at)
  where created_at - received_at > interval '1 s';
create index deliveries_made_early on deliveries (tenant_key, id desc, received_at)
  where received_at - created_at > interval '1 s';

-- For a tenant with more spared events than one run of the retention job looks at again. Each place is
-- [received_at, key]: how far the job has ever come, and where it goes on looking again.
create table purge_places (
  tenant_key integer primary key references tenants on delete cascade,
  reached jsonb not null,
  resume jsonb not null
);
`;

export class Migration008LogIndexes extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}
