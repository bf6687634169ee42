import type { LockMode } from '@mikro-orm/core';
import { z } from 'zod';
import type { TenantRef } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { notFound } from '../errors/refusal.ts';
import { type Page, toPage } from '../input/page.ts';
import { textPattern } from '../input/search-text.ts';
import { Organization, PLANS, Tenant } from './organization-entities.ts';
import type { OrganizationQuery } from './organization-input.ts';
import { rateLimitOf } from './rate-limits.ts';

export const organizationView = z.object({
  id: z.uuid(),
  name: z.string(),
  plan: z.enum(PLANS),
  externalId: z.string().nullable(),
  suspended: z.boolean(),
  tenants: z.object({ test: z.string(), live: z.string() }),
  alertEmails: z.array(z.string()),
  allowPrivateTargets: z.array(z.string()),
  rateLimit: z
    .object({ publish: z.int(), other: z.int() })
    .describe('Requests a second from each tenant and source, to one API process.'),
  createdAt: z.date(),
  updatedAt: z.date(),
});
export type OrganizationView = z.infer<typeof organizationView>;

export async function requireOrganization(
  db: Session,
  id: string,
  lockMode?: LockMode.PESSIMISTIC_READ | LockMode.PESSIMISTIC_WRITE,
): Promise<Organization> {
  const organization = await db.em.findOne(Organization, { id }, { lockMode, refresh: true });
  if (!organization) throw notFound('organization');
  return organization;
}

export async function getOrganization(db: Session, id: string): Promise<OrganizationView> {
  const [view] = await withTenants(db, [await requireOrganization(db, id)]);
  if (!view) throw notFound('organization');
  return view;
}

export async function listOrganizations(
  db: Session,
  { q, externalId, limit, cursor }: OrganizationQuery,
): Promise<Page<OrganizationView>> {
  const holdsText = q && { $re: textPattern(q) };
  const rows = await db.em.find(
    Organization,
    {
      ...(holdsText && { $or: [{ name: holdsText }, { externalId: holdsText }] }),
      ...(externalId && { externalId }),
      ...(cursor && { id: { $lt: cursor } }),
    },
    { orderBy: { id: 'desc' }, limit: limit + 1 },
  );
  const { data, nextCursor } = toPage(rows, limit, ({ id }) => id);
  return { data: await withTenants(db, data), nextCursor };
}

/** Leaves out an organization that was deleted since it was read. */
async function withTenants(db: Session, organizations: Organization[]): Promise<OrganizationView[]> {
  const tenants = await db.em.find(Tenant, { organizationId: organizations.map(({ id }) => id) });
  const ids = new Map(tenants.map((tenant) => [`${tenant.organizationId} ${tenant.environment}`, tenant.id]));
  return organizations.flatMap((organization) => {
    const { id, name, plan, externalId = null, suspended } = organization;
    const { alertEmails, allowPrivateTargets, createdAt, updatedAt } = organization;
    const [test, live] = [ids.get(`${id} test`), ids.get(`${id} live`)];
    if (!test || !live) return [];
    const settings = { alertEmails, allowPrivateTargets, rateLimit: rateLimitOf(organization) };
    return {
      id,
      name,
      plan,
      externalId,
      suspended,
      tenants: { test, live },
      ...settings,
      createdAt,
      updatedAt,
    };
  });
}

/** The tenant's organization, which may have been deleted since the tenant was looked up. */
export async function organizationOf(
  db: Session,
  tenant: TenantRef,
  lockMode?: LockMode,
): Promise<Organization> {
  const organization = await db.em.findOne(Organization, tenant.organizationId, { lockMode });
  if (!organization) throw notFound('tenant');
  return organization;
}
