import type { Environment, TenantRef } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { LookupCache } from '../db/lookup-cache.ts';
import { identifier } from '../input/text.ts';
import { hashKey } from './api-keys.ts';
import type { Scope } from './organization-entities.ts';
import { externalIdentifier } from './organization-input.ts';
import { type RateLimit, rateLimitOf, type StoredRates } from './rate-limits.ts';

export interface KnownTenant extends TenantRef {
  rateLimit: RateLimit;
}

export interface KeyHolder {
  keyId: string;
  keyName: string | null;
  tenant: KnownTenant;
  scopes: Scope[];
}

const TENANT = `t.key, t.id, t.organization_id as "organizationId", t.environment,
  o.publish_rate as "publishRate", o.other_rate as "otherRate"`;
type TenantRow = TenantRef & StoredRates;

function known(row: TenantRow): KnownTenant {
  const { key, id, organizationId, environment } = row;
  return { key, id, organizationId, environment, rateLimit: rateLimitOf(row) };
}

/** Finds the living tenant that a request is about. Any string is safe to look up. */
export class Directory {
  readonly #db: Session;
  readonly #keys = new LookupCache<KeyHolder>();
  readonly #tenants = new LookupCache<KnownTenant>();

  constructor(db: Session) {
    this.#db = db;
  }

  keyHolder(token: string): Promise<KeyHolder | undefined> {
    const hash = hashKey(token);
    return this.#keys.get(hash, async () => {
      const [row] = await this.#db.sql<TenantRow & Omit<KeyHolder, 'tenant'>>(
        `select ${TENANT}, k.id as "keyId", k.name as "keyName", k.scopes
         from api_keys k join tenants t on t.key = k.tenant_key
         join organizations o on o.id = t.organization_id where k.hash = $1`,
        [hash],
      );
      return row && { keyId: row.keyId, keyName: row.keyName, tenant: known(row), scopes: row.scopes };
    });
  }

  tenantById(id: string): Promise<KnownTenant | undefined> {
    return this.#tenants.get(`id ${id}`, async () =>
      identifier.safeParse(id).success ? this.#findTenant('t.id = $1', [id]) : undefined,
    );
  }

  tenantByExternalId(externalId: string, environment: Environment): Promise<KnownTenant | undefined> {
    return this.#tenants.get(`${environment} ${externalId}`, async () =>
      externalIdentifier.safeParse(externalId).success
        ? this.#findTenant('o.external_id = $1 and t.environment = $2', [externalId, environment])
        : undefined,
    );
  }

  /** Makes a committed change count at once on this process. Others notice within a second. */
  forget(): void {
    this.#keys.clear();
    this.#tenants.clear();
  }

  async #findTenant(condition: string, parameters: string[]): Promise<KnownTenant | undefined> {
    const [row] = await this.#db.sql<TenantRow>(
      `select ${TENANT} from tenants t join organizations o on o.id = t.organization_id
       where t.organization_id is not null and ${condition}`,
      parameters,
    );
    return row && known(row);
  }
}
