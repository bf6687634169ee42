import { hash, randomBytes } from 'node:crypto';
import { LockMode } from '@mikro-orm/core';
import { v7 as uuidv7 } from 'uuid';
import { z } from 'zod';
import { audit, type Target } from '../audit/audit.ts';
import { changesBetween, given } from '../audit/changes.ts';
import type { Context, DatabaseContext } from '../context/context.ts';
import { ENVIRONMENTS, type TenantRef } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { notFound } from '../errors/refusal.ts';
import { mapPage, type Page, type PageRequest, toPage } from '../input/page.ts';
import { text } from '../input/text.ts';
import { requireOrganization } from './find-organizations.ts';
import { ApiKey, SCOPES, Tenant } from './organization-entities.ts';

export const newApiKey = z.strictObject({
  environment: z.enum(ENVIRONMENTS),
  scopes: z.array(z.enum(SCOPES)).min(1),
  name: text(200).nullish(),
});

export const apiKeyView = z.object({
  id: z.uuid(),
  name: z.string().nullable(),
  hint: z.string().describe('The start and the last four characters of the key.'),
  environment: z.enum(ENVIRONMENTS),
  tenantId: z.string(),
  scopes: z.array(z.enum(SCOPES)),
  createdAt: z.date(),
});
export type ApiKeyView = z.infer<typeof apiKeyView>;

type KeyTenant = Pick<TenantRef, 'id' | 'environment'>;

/** A key holds 192 random bits, so a fast hash without salt leaves nothing to guess. */
export function hashKey(key: string): string {
  return hash('sha256', key);
}

/** The answer is the only place where the key itself ever appears. */
export function createApiKey(
  context: Context,
  organizationId: string,
  { environment, scopes, name = null }: z.infer<typeof newApiKey>,
): Promise<ApiKeyView & { key: string }> {
  const { db, settings } = context;
  const start = `${settings.KEY_PREFIX}_${environment}_`;
  const key = start + randomBytes(24).toString('hex');
  return db.transaction(async (tx) => {
    // The lock keeps a deletion of the organization from overlooking this key.
    await requireOrganization(tx, organizationId, LockMode.PESSIMISTIC_READ);
    const tenant = await tx.em.findOneOrFail(Tenant, { organizationId, environment });
    const row = {
      id: uuidv7(),
      tenantKey: tenant.key,
      hash: hashKey(key),
      hint: `${start}…${key.slice(-4)}`,
      name,
      scopes: [...new Set(scopes)],
      createdAt: new Date(),
    };
    await tx.em.insert(ApiKey, row);
    const view = present(row, tenant);
    await audit(
      { ...context, db: tx },
      'api_key.create',
      targetOf(view, organizationId),
      given({ scopes: view.scopes }),
    );
    return { ...view, key };
  });
}

export async function listApiKeys(
  db: Session,
  organizationId: string,
  { limit, cursor }: PageRequest<string>,
): Promise<Page<ApiKeyView>> {
  const tenants = await tenantsByKey(db, organizationId);
  const rows = await db.em.find(
    ApiKey,
    { tenantKey: [...tenants.keys()], ...(cursor && { id: { $lt: cursor } }) },
    { orderBy: { id: 'desc' }, limit: limit + 1 },
  );
  const page = toPage(rows, limit, ({ id }) => id);
  return mapPage(page, (row) => present(row, tenants.get(row.tenantKey) as KeyTenant));
}

export function revokeApiKey(context: DatabaseContext, organizationId: string, id: string): Promise<void> {
  return context.db.transaction(async (db) => {
    const tenants = await tenantsByKey(db, organizationId);
    const row = await db.em.findOne(
      ApiKey,
      { id, tenantKey: [...tenants.keys()] },
      { lockMode: LockMode.PESSIMISTIC_WRITE },
    );
    if (!row) throw notFound('API key');
    await db.em.nativeDelete(ApiKey, { id });
    const view = present(row, tenants.get(row.tenantKey) as KeyTenant);
    await audit(
      { ...context, db },
      'api_key.revoke',
      targetOf(view, organizationId),
      changesBetween({ scopes: view.scopes }, {}),
    );
  });
}

function targetOf({ id, name, hint, environment }: ApiKeyView, organizationId: string): Target {
  return { id, name: name || hint, organizationId, environment };
}

async function tenantsByKey(db: Session, organizationId: string): Promise<Map<number, KeyTenant>> {
  const tenants = await db.em.find(Tenant, { organizationId });
  if (tenants.length === 0) throw notFound('organization');
  return new Map(tenants.map((tenant) => [tenant.key, tenant]));
}

function present({ id, name = null, hint, scopes, createdAt }: ApiKey, tenant: KeyTenant): ApiKeyView {
  return { id, name, hint, environment: tenant.environment, tenantId: tenant.id, scopes, createdAt };
}
