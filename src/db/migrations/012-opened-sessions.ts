import { Migration } from '@mikro-orm/migrations';

const SCHEMA = `
-- The operator's session from which a tenant's portal was opened, and with which it ends.
alter table portal_grants add opened_by text references portal_grants on delete cascade;
create index portal_grants_by_opener on portal_grants (opened_by) where opened_by is not null;
`;

export class Migration012OpenedSessions extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}
