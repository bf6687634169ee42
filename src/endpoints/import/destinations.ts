import { LockMode } from '@mikro-orm/core';
import type { Context, Environment, TenantRef } from '../../context/context.ts';
import type { Session } from '../../db/database.ts';
import { invalid, Refusal } from '../../errors/refusal.ts';
import { createOrganization } from '../../organizations/change-organizations.ts';
import { organizationOf } from '../../organizations/find-organizations.ts';
import { DEFAULT_PLAN } from '../../organizations/organization-entities.ts';
import type { OrganizationRules } from '../endpoint-checks.ts';
import { addressOf, type Row } from './read-row.ts';

const NEW_ORGANIZATION: OrganizationRules = { plan: DEFAULT_PLAN, allowPrivateTargets: [] };

/** An endpoint, as far as a row is matched to it. One that a dry run would make has no key. */
export interface Known {
  key: number | undefined;
  id: string;
  address: string;
}

/** The tenant that some rows are for. */
export interface Destination {
  /** While its organization is missing, a stand-in that has nothing. */
  tenant: TenantRef;
  rules: OrganizationRules;
  missing?: { externalId: string; name: string };
  known: Known[];
}

type Found = TenantRef & OrganizationRules & { externalId: string | null };

const TENANTS = `select t.key, t.id, o.id as "organizationId", t.environment, o.external_id as "externalId", o.plan,
  o.allow_private_targets as "allowPrivateTargets" from tenants t join organizations o on o.id = t.organization_id`;

function findTenants(db: Session, externalIds: string[], tenantIds: string[] = []): Promise<Found[]> {
  return db.sql(
    `${TENANTS} where o.external_id = any($1)
     union ${TENANTS} where t.id = any($2) and t.organization_id is not null`,
    [externalIds, tenantIds],
  );
}

/** By their tenants' keys, oldest first. */
async function findKnown(db: Session, tenants: TenantRef[]): Promise<Map<number, Known[]>> {
  const rows = await db.sql<{ tenantKey: number; key: number; id: string; url: string }>(
    `select tenant_key as "tenantKey", key, id, url from endpoints
     where tenant_key = any($1) and deleted_at is null order by key + 0`,
    [tenants.map(({ key }) => key)],
  );
  const known = rows.map(({ url, ...row }) => ({ ...row, address: addressOf(url) }));
  return Map.groupBy(known, ({ tenantKey }) => tenantKey);
}

/** Returns the function that gives the destination of any of these rows, or refuses it. One tenant has one. */
export async function loadDestinations(db: Session, rows: Row[]): Promise<(row: Row) => Destination> {
  const owners = rows.map(({ owner }) => owner);
  const tenants = await findTenants(
    db,
    owners.flatMap(({ externalId }) => externalId ?? []),
    owners.flatMap(({ tenantId }) => tenantId ?? []),
  );
  const known = await findKnown(db, tenants);
  const existing = tenants.map((found) => ({
    tenant: found,
    rules: found,
    known: known.get(found.key) ?? [],
  }));
  const byId = new Map(existing.map((destination) => [destination.tenant.id, destination]));
  const byExternalId = new Map<string, Destination>(
    existing
      .filter(({ tenant }) => tenant.externalId)
      .map((destination) => [
        `${destination.tenant.environment} ${destination.tenant.externalId}`,
        destination,
      ]),
  );
  const names = new Map(
    owners
      .filter(({ organizationName }) => organizationName)
      .map(({ externalId, organizationName }) => [externalId, organizationName] as const)
      .reverse(),
  );

  function missingTenant(externalId: string, environment: Environment): Destination {
    const name = names.get(externalId) ?? externalId.slice(0, 200).toWellFormed();
    const tenant = { key: 0, id: '', organizationId: '', environment };
    const destination = { tenant, rules: NEW_ORGANIZATION, missing: { externalId, name }, known: [] };
    byExternalId.set(`${environment} ${externalId}`, destination);
    return destination;
  }

  return ({ owner }) => {
    if (owner.tenantId) {
      const destination = byId.get(owner.tenantId);
      if (!destination) throw invalid('tenantId', 'tenantId is not the id of a tenant.');
      for (const field of ['externalId', 'environment'] as const) {
        if (owner[field] && owner[field] !== destination.tenant[field])
          throw invalid(field, `${field} is not that of the tenant in tenantId.`);
      }
      return destination;
    }
    const { externalId } = owner;
    if (!externalId) throw invalid('externalId', 'externalId is required, or tenantId in its place.');
    const environment = owner.environment ?? 'live';
    return byExternalId.get(`${environment} ${externalId}`) ?? missingTenant(externalId, environment);
  };
}

/** Makes its organization if that is still missing. Until the transaction ends, nobody else adds to `known`. */
export async function lockDestination(
  tx: Context,
  destination: Destination,
): Promise<{ tenant: TenantRef; known: Known[]; madeOrganization: boolean }> {
  const { db } = tx;
  const { missing } = destination;
  let { tenant } = destination;
  let madeOrganization = false;
  if (missing) {
    const find = async (): Promise<Found | undefined> =>
      (await findTenants(db, [missing.externalId])).find(
        ({ environment }) => environment === tenant.environment,
      );
    let found = await find();
    if (!found) {
      madeOrganization = await makeOrganization(tx, missing);
      found = await find();
    }
    if (!found) throw new Refusal('unavailable', 'An organization was deleted meanwhile. Try again.');
    tenant = found;
  }
  // Nobody else can see one that this transaction made.
  if (madeOrganization) return { tenant, known: [], madeOrganization };
  await organizationOf(db, tenant, LockMode.PESSIMISTIC_WRITE);
  return { tenant, known: (await findKnown(db, [tenant])).get(tenant.key) ?? [], madeOrganization };
}

/** False if another call made it first. */
async function makeOrganization(tx: Context, names: { externalId: string; name: string }): Promise<boolean> {
  try {
    await createOrganization(tx, { ...names, ...NEW_ORGANIZATION });
    return true;
  } catch (error) {
    if (error instanceof Refusal && error.code === 'external_id_taken') return false;
    throw error;
  }
}
