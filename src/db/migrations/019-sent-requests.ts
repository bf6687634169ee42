import { Migration } from '@mikro-orm/migrations';

const SCHEMA = `
-- What began its present set of attempts, if that was not its publishing.
alter table deliveries add cause text;
`;

export class Migration019SentRequests extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}
