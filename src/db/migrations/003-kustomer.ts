import { Migration } from '@mikro-orm/migrations';

const SCHEMA = `
-- An app is no more than the endpoints that carry its name.
alter table endpoints add column name text, add column app text;
create unique index endpoints_by_app on endpoints (tenant_key, app, name) where app is not null and deleted_at is null;

-- Every attempt pays for this index, so it is narrow, and each endpoint's entries are added at its right edge.
create index attempts_by_endpoint on attempts (endpoint_key, started_at);
`;

export class Migration003Kustomer extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}
