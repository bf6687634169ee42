import { Migration } from '@mikro-orm/migrations';

// An index on deliveries.status would make each success write its row anew, into every index of that table.
const SCHEMA = `
create index attempts_succeeded on attempts (endpoint_key, delivery_id) where response_status between 200 and 299;
`;

export class Migration010Successes extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}
