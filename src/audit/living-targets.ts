import type { Session } from '../db/database.ts';
import type { AdminAuditEntry } from './entry-view.ts';

type Entry = Pick<AdminAuditEntry, 'id' | 'target' | 'tenantId'>;

/** The ids of the entries whose endpoint, source, delivery, organization or event type is still there. */
export async function withLivingTarget(db: Session, entries: Entry[]): Promise<Set<string>> {
  const rows = await db.sql<{ entry: string }>(
    `select entry from unnest($1::text[], $2::text[], $3::text[], $4::text[]) wanted(entry, kind, target, tenant)
     where case kind
       when 'endpoint' then (select true from endpoints
         where tenant_key = (select key from tenants where id = tenant) and id = target and deleted_at is null)
       when 'source' then (select true from sources where id = target::uuid and deleted_at is null)
       when 'delivery' then (select true from deliveries where id = target::uuid)
       when 'organization' then (select true from organizations where id = target::uuid)
       when 'event_type' then (select true from event_types where name = target and retired_at is null) end`,
    [
      entries.map(({ id }) => id),
      entries.map(({ target }) => target.type),
      entries.map(({ target }) => target.id),
      entries.map(({ tenantId }) => tenantId ?? ''),
    ],
  );
  return new Set(rows.map(({ entry }) => entry));
}
