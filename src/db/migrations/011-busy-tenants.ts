import { Migration } from '@mikro-orm/migrations';

const SCHEMA = `
-- The tenants that hold more than a few tickets, as their last admission counted them on their gates.
-- A row changes only under its tenant's lock.
create table busy_tenants (
  tenant_key integer primary key references tenants on delete cascade,
  tickets integer not null,
  -- It had reached its share, so more may be waiting.
  held_back boolean not null
) with (fillfactor = 50, vacuum_truncate = false);
`;

export class Migration011BusyTenants extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}
