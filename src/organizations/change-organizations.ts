import { LockMode } from '@mikro-orm/core';
import { v7 as uuidv7 } from 'uuid';
import { audit, type Target } from '../audit/audit.ts';
import { changesBetween, type Fields, given } from '../audit/changes.ts';
import type { Context, DatabaseContext } from '../context/context.ts';
import { ENVIRONMENTS } from '../context/context.ts';
import { isUniqueViolation } from '../db/database-errors.ts';
import { inTransaction, suspendGates } from '../engine/engine.ts';
import { conflict, invalid, Refusal } from '../errors/refusal.ts';
import { getOrganization, type OrganizationView, requireOrganization } from './find-organizations.ts';
import { DEFAULT_PLAN, Organization, Tenant } from './organization-entities.ts';
import type { NewOrganization, OrganizationChange, SavedOrganization } from './organization-input.ts';
import type { StoredRates } from './rate-limits.ts';

export function createOrganization(
  context: DatabaseContext,
  { suspended = false, ...input }: NewOrganization & Pick<OrganizationChange, 'suspended'>,
): Promise<OrganizationView> {
  const { name, plan = DEFAULT_PLAN, externalId = null, alertEmails = [], allowPrivateTargets = [] } = input;
  const id = uuidv7();
  const now = new Date();
  // In order of id, so that two requests that want the same two ids can't deadlock.
  const tenants = ENVIRONMENTS.map((environment) => ({
    id: input.tenants?.[environment] ?? uuidv7(),
    organizationId: id,
    environment,
  })).sort((a, b) => (a.id < b.id ? -1 : 1));

  return context.db.transaction(async (tx) => {
    const row = { id, name, plan, externalId, suspended, alertEmails, allowPrivateTargets };
    await tx.em
      .insert(Organization, { ...row, ...ratesOf(input), createdAt: now, updatedAt: now })
      .catch(refuseTakenExternalId);
    for (const tenant of tenants) {
      await tx.em.insert(Tenant, tenant).catch((error: unknown) => {
        if (!isUniqueViolation(error)) throw error;
        const field = `tenants.${tenant.environment}`;
        throw conflict('tenant_id_taken', `${field} is already the id of another tenant.`, field);
      });
    }
    const created = await getOrganization(tx, id);
    await audit(
      { ...context, db: tx },
      'organization.create',
      targetOf(created),
      given(auditedFields(created)),
    );
    return created;
  });
}

export function updateOrganization(
  context: Context,
  id: string,
  change: OrganizationChange,
): Promise<OrganizationView> {
  return inTransaction(context, async (tx) => {
    const { db } = tx;
    const organization = await requireOrganization(db, id, LockMode.PESSIMISTIC_WRITE);
    await tx.precondition?.(db);
    const before = await getOrganization(db, id);
    const { rateLimit: _, ...columns } = change;
    db.em.assign(organization, { ...columns, ...ratesOf(change) }, { ignoreUndefined: true });
    await db.em.flush().catch(refuseTakenExternalId);
    if (organization.suspended !== before.suspended) await suspendGates(tx, id, organization.suspended);
    const after = await getOrganization(db, id);
    await audit(
      tx,
      'organization.update',
      targetOf(after),
      changesBetween(auditedFields(before), auditedFields(after)),
    );
    return after;
  });
}

/** Creates the organization that has this externalId, or changes it. */
export function saveOrganizationByExternalId(
  context: Context,
  externalId: string,
  { tenants, ...change }: SavedOrganization,
): Promise<{ organization: OrganizationView; isNew: boolean }> {
  const save = (): ReturnType<typeof saveOrganizationByExternalId> =>
    inTransaction(context, async (tx) => {
      const found = await tx.db.em.findOne(
        Organization,
        { externalId },
        { lockMode: LockMode.PESSIMISTIC_WRITE },
      );
      if (found) {
        const organization = await updateOrganization(tx, found.id, change);
        refuseOtherTenants(organization, tenants);
        return { organization, isNew: false };
      }
      const { name } = change;
      if (!name) throw invalid('name', 'name is required, since no organization has this externalId yet.');
      return {
        organization: await createOrganization(tx, { ...change, name, externalId, tenants }),
        isNew: true,
      };
    });
  // Of two calls that both find none, the later waits for the other's commit, is refused, and then finds it.
  return save().catch((error: unknown) => {
    if (error instanceof Refusal && error.code === 'external_id_taken') return save();
    throw error;
  });
}

function refuseOtherTenants({ tenants }: OrganizationView, wanted: NewOrganization['tenants']): void {
  const other = ENVIRONMENTS.find((each) => wanted?.[each] !== undefined && wanted[each] !== tenants[each]);
  if (other)
    throw conflict(
      'tenant_id_fixed',
      `Its ${other} tenant has the id ${tenants[other]}, which can't be changed.`,
      `tenants.${other}`,
    );
}

function targetOf({ id, name }: OrganizationView): Target {
  return { id, name, organizationId: id };
}

function auditedFields({ id, createdAt, updatedAt, ...settings }: OrganizationView): Fields {
  return settings;
}

function ratesOf({ rateLimit }: OrganizationChange): StoredRates {
  if (rateLimit === null) return { publishRate: null, otherRate: null };
  return { publishRate: rateLimit?.publish, otherRate: rateLimit?.other };
}

function refuseTakenExternalId(error: unknown): never {
  if (!isUniqueViolation(error)) throw error;
  throw conflict('external_id_taken', 'Another organization already has this externalId.', 'externalId');
}
