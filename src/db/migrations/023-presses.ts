import { Migration } from '@mikro-orm/migrations';

const SCHEMA = `
-- A digest of the session's last change, when that began or ended, and once it has ended, where it led.
alter table portal_grants add press text, add pressed_at timestamptz, add press_led_to text;
`;

export class Migration023Presses extends Migration {
  override up(): void {
    this.addSql(SCHEMA);
  }
}
