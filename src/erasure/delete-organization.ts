import { LockMode } from '@mikro-orm/core';
import { audit } from '../audit/audit.ts';
import type { Context } from '../context/context.ts';
import { markDeleted } from '../endpoints/delete-endpoint.ts';
import { inTransaction, lockTenantsToDelete } from '../engine/engine.ts';
import { requireOrganization } from '../organizations/find-organizations.ts';
import { ApiKey, Organization } from '../organizations/organization-entities.ts';

/** Its tenants stay, without an organization, until the retention job has removed their data. */
export function deleteOrganization(context: Context, organizationId: string): Promise<void> {
  return inTransaction(context, async (tx) => {
    const { db } = tx;
    const { id } = await requireOrganization(db, organizationId, LockMode.PESSIMISTIC_WRITE);
    const tenantKeys = await lockTenantsToDelete(db, id);
    const endpoints = await db.sql<{ key: number }>(
      'select key from endpoints where tenant_key = any($1) and deleted_at is null',
      [tenantKeys],
    );
    await markDeleted(
      tx,
      endpoints.map(({ key }) => key),
    );
    // A deleted endpoint keeps its URL for its tenant's log, which nobody can read from now on.
    await db.sql(`update endpoints set url = '' where tenant_key = any($1)`, [tenantKeys]);
    await db.em.nativeDelete(ApiKey, { tenantKey: tenantKeys });
    await db.em.nativeDelete(Organization, { id });
    // This entry is not the organization's own, so it stays when those go, and holds nothing but the id.
    await audit(tx, 'organization.delete', { id });
  });
}
