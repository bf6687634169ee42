import { LockMode } from '@mikro-orm/core';
import { validate as isUuid, v7 as uuidv7 } from 'uuid';
import { audit } from '../audit/audit.ts';
import { given } from '../audit/changes.ts';
import type { TenantRef } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { inTransaction, openGate, PUBLISHED } from '../engine/engine.ts';
import { conflict, invalid, Refusal } from '../errors/refusal.ts';
import { chooseProfile, holdProfile } from '../operator-profiles/find-profiles.ts';
import { organizationOf } from '../organizations/find-organizations.ts';
import { mayAddEndpoints } from '../organizations/organization-entities.ts';
import { Source } from '../sources/source-entities.ts';
import { formatOf } from '../sources/source-profiles.ts';
import { auditedFields, endpointTarget, readGate } from './endpoint-audit.ts';
import type { EndpointContext, OrganizationRules } from './endpoint-checks.ts';
import { checkEventTypes, checkRules, checkUrl } from './endpoint-checks.ts';
import { checkCredentials, takeCredentials } from './endpoint-credentials.ts';
import { Endpoint } from './endpoint-entities.ts';
import { takeHeaders } from './endpoint-headers.ts';
import type { NewEndpoint } from './endpoint-input.ts';
import { chooseSecret, NO_SECRET_OF_ITS_OWN } from './endpoint-secret.ts';

export const MAX_ENDPOINTS = 100;
export const DEFAULT_MAX_CONCURRENCY = 32;

export interface SavedEndpoint {
  endpoint: Endpoint;
  /** Only if it is new, and no private key. */
  secret: string | undefined;
}

export type EndpointWrite = (tx: EndpointContext) => Promise<SavedEndpoint>;

async function sourceOf(
  db: Session,
  tenant: TenantRef,
  { sourceId, profile, secret }: NewEndpoint,
): Promise<Source | undefined> {
  if (sourceId === undefined || sourceId === null) return undefined;
  const source =
    isUuid(sourceId) &&
    (await db.em.findOne(Source, { tenantKey: tenant.key, id: sourceId, deletedAt: null }));
  if (!source) throw invalid('sourceId', "sourceId must be the id of one of this tenant's sources.");
  if (profile && profile !== source.profile)
    throw invalid('profile', `profile must be the source's, which is ${source.profile}.`);
  if (secret) throw invalid('secret', NO_SECRET_OF_ITS_OWN);
  return source;
}

export async function createEndpoint(context: EndpointContext, input: NewEndpoint): Promise<SavedEndpoint> {
  return inTransaction(context, await prepareCreation(context, input));
}

/** Refuses one more endpoint with this id, beside a tenant's others. */
export function checkRoom(others: { id: string }[], id: string): void {
  if (others.some((other) => other.id === id))
    throw conflict('endpoint_id_taken', `The id ${id} is taken.`, 'id');
  if (others.length >= MAX_ENDPOINTS)
    throw conflict('endpoint_limit_reached', `A tenant may have at most ${MAX_ENDPOINTS} endpoints.`);
}

/**
 * Makes the slow checks, which must hold no lock, and returns the write for a transaction to run. With `rules`,
 * the organization need not exist until then.
 */
export async function prepareCreation(
  context: EndpointContext,
  input: NewEndpoint,
  rules?: OrganizationRules,
): Promise<EndpointWrite> {
  const { db, keyring, settings, tenant } = context;
  const organization = rules ?? (await organizationOf(db, tenant));
  if (!mayAddEndpoints(organization)) {
    throw new Refusal('feature_not_in_plan', 'Webhooks need the growth or enterprise plan.');
  }
  const source = await sourceOf(db, tenant, input);
  const sourceKey = source?.key ?? PUBLISHED;
  const format = source && (await formatOf(context, source));
  const profile = format ? format.profile : await chooseProfile(context, input.profile);
  const reservedHeaders = (format ?? profile?.scheme)?.headerNames ?? [];
  const eventTypes = await checkEventTypes(context, input.eventTypes ?? [], sourceKey);
  const headers = takeHeaders(keyring, input.headers ?? [], reservedHeaders, []);
  const secret = source || !profile ? undefined : chooseSecret(context, profile, input.secret);
  await checkRules(context, input);
  await checkUrl(context, organization, input.url);
  if (input.oauth2) await checkUrl(context, organization, input.oauth2.tokenUrl, 'oauth2.tokenUrl');
  const credentials = takeCredentials(keyring, input);
  checkCredentials({ url: input.url, ...headers, ...credentials }, reservedHeaders);
  const id = input.id ?? uuidv7();

  return async (tx) => {
    const { tenant } = tx;
    // The lock makes the count and the id exact, and keeps a suspension or deletion from passing this by.
    await organizationOf(tx.db, tenant, LockMode.PESSIMISTIC_WRITE);
    if (profile) await holdProfile(tx.db, profile);
    const others = await tx.db.em.find(
      Endpoint,
      { tenantKey: tenant.key, deletedAt: null },
      { fields: ['id'] },
    );
    checkRoom(others, id);

    const now = new Date();
    const created = tx.db.em.create(Endpoint, {
      tenantKey: tenant.key,
      id,
      url: input.url,
      description: input.description,
      name: input.name,
      app: input.app,
      eventTypes,
      profile: source?.profile ?? profile?.name ?? '',
      ...secret?.columns,
      sourceKey,
      filter: input.filter,
      ignoreChangesTo: input.ignoreChangesTo,
      transform: input.transform,
      contentType: input.contentType,
      ...headers,
      ...credentials,
      retrySchedule: input.retrySchedule,
      createdAt: now,
      updatedAt: now,
    });
    await tx.db.em.flush();
    await openGate(tx, created.key, {
      active: input.isActive ?? true,
      paused: input.paused ?? false,
      autoResume: input.autoResume ?? settings.AUTO_RESUME,
      ordered: input.ordered ?? false,
      maxConcurrency: input.maxConcurrency ?? DEFAULT_MAX_CONCURRENCY,
      rateLimit: input.rateLimit ?? null,
    });
    const fields = await auditedFields(tx.db, created, await readGate(tx.db, created));
    await audit(tx, 'endpoint.create', endpointTarget(created), given(fields));
    return { endpoint: created, secret: secret?.shown };
  };
}
