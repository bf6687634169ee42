import type { Context, TenantContext } from '../context/context.ts';
import { beginTasks, closeGates, inTransaction, lockTenant } from '../engine/engine.ts';
import type { Endpoint } from './endpoint-entities.ts';

/** Also gives up every delivery that still waits for it. */
export async function deleteEndpoint(context: TenantContext, { key }: Endpoint): Promise<void> {
  await inTransaction(context, async (tx) => {
    await lockTenant(tx);
    await markDeleted(tx, [key]);
  });
  await beginTasks(context, key);
}

/** Forgets the endpoints' secrets, and stops all sending to them. The caller has locked their tenants. */
export async function markDeleted(context: Context, endpointKeys: number[]): Promise<void> {
  const deleted = await context.db.sql<{ key: number }>(
    `update endpoints set deleted_at = now(), sealed_secret = null, sealed_previous_secret = null,
       sealed_headers = null, filter = null, transform = null
     where key = any($1) and deleted_at is null returning key`,
    [endpointKeys],
  );
  await closeGates(
    context,
    deleted.map(({ key }) => key),
  );
}
