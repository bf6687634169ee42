import { v7 as uuidv7 } from 'uuid';
import type { DatabaseContext, Environment, TenantRef } from '../context/context.ts';
import { type Action, isTenantAction } from './actions.ts';
import { type Changes, writeChanges } from './changes.ts';

export interface Target {
  id: string;
  /** What people know it by, for after it is gone. */
  name?: string | null | undefined;
  /** For an operator's action: whose the thing is. A tenant's action is in the tenant of its context. */
  organizationId?: string | undefined;
  environment?: Environment;
}

/**
 * Adds an entry to the audit log, and returns its id. Call it in the transaction of the change, while the
 * thing is locked, so that its entries are in the order of its changes. An update with no changes leaves none.
 */
export async function audit(
  context: DatabaseContext & { tenant?: TenantRef | undefined },
  action: Action,
  target: Target,
  changes: Changes = {},
): Promise<string | undefined> {
  if (action.endsWith('.update') && Object.keys(changes).length === 0) return undefined;
  const { db, actor } = context;
  const tenant = isTenantAction(action) ? context.tenant : undefined;
  const { organizationId, environment } = tenant ?? target;
  const id = uuidv7();
  await db.sql(
    `insert into audit_entries (id, at, organization_id, environment, tenant_key, actor_kind, actor_id, actor_name,
       action, target_id, target_name, changes)
     values ($1, date_trunc('milliseconds', clock_timestamp()), $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
    [
      ...[id, organizationId, environment, tenant?.key],
      ...[actor.kind, actor.id, actor.name],
      ...[action, target.id, target.name, writeChanges(changes)],
    ],
  );
  return id;
}

/** For a call that commits in steps: each later step brings the entry of its first up to date. */
export async function continueEntry({ db }: DatabaseContext, id: string, changes: Changes): Promise<void> {
  await db.sql('update audit_entries set changes = $2 where id = $1', [id, writeChanges(changes)]);
}
