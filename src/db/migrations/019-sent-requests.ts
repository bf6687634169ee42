import { Migration } from '@mikro-orm/migrations';

const SCHEMA = `
-- What began its present set of attempts, if that was not its publishing.
alter table deliveries add cause text;

-- All are null in what an older release records.
alter table attempts
  -- What began its set of attempts.
  add set_cause text,
  add response_cut boolean,
  -- False if its transform failed.
  add made_request boolean,
  -- An erasure clears these four.
  add template_digest uuid,
  add body_checksum integer,
  -- A transform's result, or else the key of the delivery's earlier attempt that has the same.
  add transformed_body bytea,
  add same_body_as bigint;

-- What an endpoint's requests have in common. A row changes only under its tenant's lock, and goes with the last
-- attempt that names it.
create table request_templates (
  endpoint_key integer not null references endpoints on delete cascade,
  digest uuid not null,
  -- Those attempts all started in this time, so they are found without an index of their own.
  used_from timestamptz not null,
  used_until timestamptz not null,
  template json not null,
  primary key (endpoint_key, digest)
) with (fillfactor = 80);

-- The templates that retention has taken attempts from, and that may now be unused.
create table templates_to_review (
  endpoint_key integer not null references endpoints on delete cascade,
  digest uuid not null,
  primary key (endpoint_key, digest)
);

alter table events add ping boolean not null default false;
-- A ping may be open. Admission looks for one only then.
alter table gates add pinged boolean not null default false;

-- Migrating takes no key, so the first process to start moves older rows' headers here.
alter table held_requests add sealed_headers text, alter headers set default '{}';
create index held_requests_unsealed on held_requests (key) where sealed_headers is null;
`;

export class Migration019SentRequests extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}
