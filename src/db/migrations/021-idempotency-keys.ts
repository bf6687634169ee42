import { Migration } from '@mikro-orm/migrations';

const SCHEMA = `
-- What a tenant has published under an Idempotency-Key. Nothing here is made from what an erasure clears.
create table idempotency_keys (
  tenant_key integer not null,
  -- One of its events that is still kept. Retention comes here when it removes that one.
  event_key bigint not null,
  digest text collate "C" not null,
  outline text not null,
  event_ids text[] collate "C" not null,
  primary key (digest, tenant_key)
);
create index idempotency_keys_by_event on idempotency_keys (event_key);
`;

export class Migration021IdempotencyKeys extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}
