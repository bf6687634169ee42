import type { TenantRef } from '../context/context.ts';
import type { Session } from '../db/database.ts';

const MOST_TYPES = 200;

/** The types of a tenant's events, its sources' too. Each costs one step in an index, however many events it has. */
export async function listSeenTypes(db: Session, tenant: TenantRef): Promise<string[]> {
  const rows = await db.sql<{ type: string }>(
    `with recursive seen as (
       (select type from events where tenant_key = $1 order by type limit 1)
       union all
       select (select type from events where tenant_key = $1 and type > seen.type order by type limit 1)
       from seen where type is not null)
     select type from seen where type is not null limit ${MOST_TYPES}`,
    [tenant.key],
  );
  return rows.map(({ type }) => type);
}
