import { Migration } from '@mikro-orm/migrations';

const SCHEMA = `
-- It has no foreign key, whose lock on the organization would come after the tenant's, and so could deadlock.
create table audit_entries (
  id uuid primary key,
  at timestamptz not null,
  -- Null for what is the whole installation's, which an organization's deletion is too.
  organization_id uuid,
  environment text,
  -- Set only if that tenant may read the entry.
  tenant_key integer,
  actor_kind text not null,
  actor_id text,
  actor_name text,
  action text not null,
  target_id text not null,
  target_name text,
  -- JSON.
  changes text not null
);
create index audit_entries_by_time on audit_entries (at, id);
create index audit_entries_by_organization on audit_entries (organization_id, at, id);
create index audit_entries_by_target on audit_entries (target_id, at, id);
create index audit_entries_by_action on audit_entries (action, at, id);
create index audit_entries_by_actor_id on audit_entries (actor_id, at, id) where actor_id is not null;
create index audit_entries_by_actor_name on audit_entries (actor_name, at, id) where actor_name is not null;
create index audit_entries_by_tenant on audit_entries (tenant_key, at, id);
create index audit_entries_by_tenants_target on audit_entries (tenant_key, target_id, at, id);
create index audit_entries_by_tenants_action on audit_entries (tenant_key, action, at, id);

-- A session has the id and the user of the link, or of the operator's session, that it came from.
alter table portal_grants add id uuid, add user_name text;
`;

export class Migration022AuditLog extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}
