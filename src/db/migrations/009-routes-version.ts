import { Migration } from '@mikro-orm/migrations';

const SCHEMA = `
-- Grows whenever a change could send one of the tenant's events elsewhere, so that a publish can route by
-- what its process remembers, and have the same statement check that this still holds.
alter table tenants add routes_version integer not null default 0;

create function count_routes_change() returns trigger language plpgsql as $$
begin
  update tenants set routes_version = routes_version + 1 where key = new.tenant_key;
  return null;
end $$;

create trigger routes_change after insert or update of event_types, filter, ignore_changes_to, source_key, deleted_at
on endpoints for each row execute function count_routes_change();
`;

export class Migration009RoutesVersion extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}
