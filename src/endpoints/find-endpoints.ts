import type { TenantContext, TenantRef } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { lockTenant } from '../engine/engine.ts';
import { notFound } from '../errors/refusal.ts';
import { type Page, type PageRequest, toPage } from '../input/page.ts';
import { Endpoint } from './endpoint-entities.ts';

export async function findEndpoint(db: Session, tenant: TenantRef, id: string): Promise<Endpoint> {
  const endpoint = await db.em.findOne(
    Endpoint,
    { tenantKey: tenant.key, id, deletedAt: null },
    { refresh: true },
  );
  if (!endpoint) throw notFound('endpoint');
  return endpoint;
}

/** Until the transaction ends, nothing else changes the endpoint or its gate. Its tenant's publishes wait too. */
export async function lockEndpoint(tx: TenantContext, id: string): Promise<Endpoint> {
  await lockTenant(tx);
  return findEndpoint(tx.db, tx.tenant, id);
}

export async function listEndpoints(
  db: Session,
  tenant: TenantRef,
  { limit, cursor }: PageRequest<number>,
  only: Partial<Pick<Endpoint, 'profile' | 'sourceKey'>> = {},
): Promise<Page<Endpoint>> {
  const endpoints = await db.em.find(
    Endpoint,
    {
      ...only,
      tenantKey: tenant.key,
      deletedAt: null,
      ...(cursor === undefined ? {} : { key: { $lt: cursor } }),
    },
    { orderBy: { key: 'desc' }, limit: limit + 1 },
  );
  return toPage(endpoints, limit, ({ key }) => key);
}
