import type { TenantRef } from '../context/context.ts';
import type { Session } from '../db/database.ts';

export interface EventOrigin {
  sourceKey: number;
  /** Null for a published event. */
  sourceName: string | null;
}

/** Each source has ids of its own, so one id can name several of a tenant's events. A published one comes first. */
export function listEventOrigins(db: Session, tenant: TenantRef, id: string): Promise<EventOrigin[]> {
  return db.sql(
    `select source_key as "sourceKey", (select name from sources where key = source_key) as "sourceName"
     from events where id = $1 and tenant_key = $2 order by source_key`,
    [id, tenant.key],
  );
}
