import { Migration } from '@mikro-orm/migrations';

const SCHEMA = `
alter table events add erased_at timestamptz;
-- Claiming and recording ask this index about every event, and it holds only the few that are erased.
create index events_erased on events (key) where erased_at is not null;

alter table event_types add survives_erasure boolean not null default false;
update event_types set survives_erasure = true where name = 'member.deleted';
`;

export class Migration007Erasure extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}
