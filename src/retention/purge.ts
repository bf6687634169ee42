import { purgeIncidents } from '../alerts/incidents.ts';
import { purgeAuditEntries } from '../audit/purge-entries.ts';
import type { Session } from '../db/database.ts';
import { withoutScans } from '../db/index-walk.ts';
import { forgetUnusedTemplates } from '../engine/engine.ts';
import { purgeGrants } from '../portal/grants.ts';
import { forgetSources } from '../sources/forget-sources.ts';
import { type Purged, type PurgeRun, purgeTenant } from './purge-tenant.ts';

/**
 * Removes events older than the retention, and all of a deleted organization's, in small transactions.
 * An event with an unfinished delivery stays. With `stopping` it is the worker's job, which runs every minute
 * beside the traffic: it rests between batches, and looks again at only so many spared events in one run.
 */
export async function purge(db: Session, retentionMs: number, stopping?: AbortSignal): Promise<Purged> {
  const run: PurgeRun = { db, stopping, total: { events: 0, deliveries: 0, attempts: 0 } };
  const tenants = await db.sql<{ key: number; cutoff: string }>(
    // The keys come from the events, one index lookup each: a late publish can outlive its tenant's row.
    `with recursive owners(key) as (
       select min(tenant_key) from events
       union all
       select (select min(tenant_key) from events where tenant_key > owners.key) from owners where key is not null
     )
     select key, cutoff from (
       select key, case when organization_id is null then 'infinity' else now() - $1::interval end as cutoff
       from owners left join tenants using (key)
     ) t
     where (select min(received_at) from events where tenant_key = t.key) < cutoff`,
    [`${Math.ceil(retentionMs / 1000)} s`],
  );
  for (const { key, cutoff } of tenants) await purgeTenant(run, key, cutoff);
  await forgetUnusedTemplates(db);
  await purgeIncidents(db, retentionMs);
  await purgeGrants(db);
  await purgeAuditEntries(db);
  await forgetDeleted(db);
  return run.total;
}

/** A deleted endpoint's row waits out any publish that was routed to it just before the deletion. */
async function forgetDeleted(db: Session): Promise<void> {
  // The planner expects a scan to meet a row of any endpoint soon, but these have none.
  const remove = (statement: string): Promise<unknown> => withoutScans(db, (tx) => tx.sql(statement));
  await remove(`
    delete from endpoints e
    where deleted_at < now() - interval '10 min'
      and (select min(endpoint_key) from deliveries where endpoint_key = e.key) is null
      and (select min(endpoint_key) from missed_events where endpoint_key = e.key) is null`);
  await forgetSources(db);
  await remove(`
    delete from tenants t
    where organization_id is null
      and (select min(tenant_key) from sources where tenant_key = t.key) is null
      and (select min(tenant_key) from endpoints where tenant_key = t.key) is null
      and (select min(received_at) from events where tenant_key = t.key) is null`);
}
