import { Migration } from '@mikro-orm/migrations';

const SCHEMA = `
-- Links and browser sessions. Each was issued by an API key or by an admin token, and ends with it.
create table portal_grants (
  token_hash text primary key,
  -- 'link' or 'session'.
  kind text not null,
  -- Null for the operator's own session.
  tenant_key integer references tenants on delete cascade,
  scopes text[] not null,
  key_hash text references api_keys (hash) on delete cascade,
  -- The admin token under an HMAC keyed by the grant's token, so that a dump allows no guessing at it.
  admin_proof text,
  expires_at timestamptz not null,
  -- Encrypted, and shown once by the page at notice_path.
  notice text,
  notice_path text,
  check (num_nonnulls(key_hash, admin_proof) = 1)
);
create index portal_grants_by_key on portal_grants (key_hash);
create index portal_grants_by_tenant on portal_grants (tenant_key);
`;

export class Migration005Portal extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}
