import type { Migration } from '@mikro-orm/migrations';
import { Migration001Core } from './migrations/001-core.ts';
import { Migration002Sources } from './migrations/002-sources.ts';
import { Migration003Kustomer } from './migrations/003-kustomer.ts';
import { Migration004Alerts } from './migrations/004-alerts.ts';
import { Migration005Portal } from './migrations/005-portal.ts';
import { Migration006Feed } from './migrations/006-feed.ts';
import { Migration007Erasure } from './migrations/007-erasure.ts';
import { Migration008LogIndexes } from './migrations/008-log-indexes.ts';
import { Migration009RoutesVersion } from './migrations/009-routes-version.ts';
import { Migration010Successes } from './migrations/010-successes.ts';
import { Migration011BusyTenants } from './migrations/011-busy-tenants.ts';
import { Migration012OpenedSessions } from './migrations/012-opened-sessions.ts';
import { Migration013EngineNames } from './migrations/013-engine-names.ts';
import { Migration014Health } from './migrations/014-health.ts';
import { Migration015ExpiryNotices } from './migrations/015-expiry-notices.ts';
import { Migration016RateLimits } from './migrations/016-rate-limits.ts';
import { Migration017Releases } from './migrations/017-releases.ts';
import { Migration018Traces } from './migrations/018-traces.ts';
import { Migration019SentRequests } from './migrations/019-sent-requests.ts';
import { Migration020Outages } from './migrations/020-outages.ts';
import { Migration021IdempotencyKeys } from './migrations/021-idempotency-keys.ts';
import { Migration022AuditLog } from './migrations/022-audit-log.ts';
import { Migration023Presses } from './migrations/023-presses.ts';
import { Migration024Profiles } from './migrations/024-profiles.ts';
import { Migration025Branding } from './migrations/025-branding.ts';
import { Migration027Credentials } from './migrations/027-credentials.ts';
import { Migration028AnySender } from './migrations/028-any-sender.ts';
import { Migration029Meters } from './migrations/029-meters.ts';

export interface NamedMigration {
  name: string;
  class: new (...args: ConstructorParameters<typeof Migration>) => Migration;
  /** Older releases can't run on the schema that it leaves. docs/upgrading.md has the rule for all others. */
  stopsOlder?: true;
}

/** In order. A released migration is never changed: a new one follows it. */
export const MIGRATIONS: NamedMigration[] = [
  { name: '001-core', class: Migration001Core },
  { name: '002-sources', class: Migration002Sources },
  { name: '003-kustomer', class: Migration003Kustomer },
  { name: '004-alerts', class: Migration004Alerts },
  { name: '005-portal', class: Migration005Portal },
  { name: '006-feed', class: Migration006Feed },
  { name: '007-erasure', class: Migration007Erasure },
  { name: '008-log-indexes', class: Migration008LogIndexes },
  { name: '009-routes-version', class: Migration009RoutesVersion },
  { name: '010-successes', class: Migration010Successes },
  { name: '011-busy-tenants', class: Migration011BusyTenants },
  { name: '012-opened-sessions', class: Migration012OpenedSessions },
  { name: '013-engine-names', class: Migration013EngineNames, stopsOlder: true },
  { name: '014-health', class: Migration014Health },
  { name: '015-expiry-notices', class: Migration015ExpiryNotices },
  { name: '016-rate-limits', class: Migration016RateLimits },
  { name: '017-releases', class: Migration017Releases },
  { name: '018-traces', class: Migration018Traces },
  { name: '019-sent-requests', class: Migration019SentRequests },
  { name: '020-outages', class: Migration020Outages },
  { name: '021-idempotency-keys', class: Migration021IdempotencyKeys },
  { name: '022-audit-log', class: Migration022AuditLog },
  { name: '023-presses', class: Migration023Presses },
  { name: '024-profiles', class: Migration024Profiles },
  { name: '025-branding', class: Migration025Branding },
  { name: '027-credentials', class: Migration027Credentials },
  { name: '028-any-sender', class: Migration028AnySender },
  { name: '029-meters', class: Migration029Meters, stopsOlder: true },
];
