import { v7 as uuidv7 } from 'uuid';
import { refuseAlertType } from '../catalog/alert-types.ts';
import type { Catalog } from '../catalog/catalog.ts';
import type { TenantRef } from '../context/context.ts';
import { type NewEvent, PUBLISHED } from '../engine/engine.ts';
import { invalid, Refusal } from '../errors/refusal.ts';
import { depthOf, membersOf } from '../json/cut-json.ts';
import type { Directory, KnownTenant } from '../organizations/directory.ts';
import { EVENT_TOO_LARGE, type EventInput, MAX_EVENT_BYTES, MAX_EVENT_DEPTH } from './event-input.ts';

export interface Intake {
  /** Asked of an event that the catalog refuses. */
  isStored?(event: NewEvent): Promise<boolean>;
  /** null takes any type, for an event that is only previewed. */
  catalog: Catalog | null;
  directory: Directory;
  /** The tenant of the caller's key or x-tenant-id header. Without one, each event names its own. */
  tenant: TenantRef | undefined;
  /** Is told of the tenant that an event has named, before the work of accepting it. */
  onTenantFound?(tenant: KnownTenant): Promise<void>;
}

export function checkEventLimits(text: string): void {
  if (Buffer.byteLength(text) > MAX_EVENT_BYTES) throw new Refusal('too_large', EVENT_TOO_LARGE);
  if (depthOf(text) > MAX_EVENT_DEPTH)
    throw new Refusal('too_large', 'An event may be at most 100 levels deep.');
}

/** Checks an event against the limits and the catalog, and cuts its payload from the text as it was sent. */
export async function acceptEvent(intake: Intake, input: EventInput, text: string): Promise<NewEvent> {
  const tenant = await tenantOf(intake, input);
  checkEventLimits(text);
  const members = membersOf(text);
  if (intake.catalog) refuseAlertType(input.type, 'type', 'publish');
  const cut = (name: 'changes' | 'client'): string | null =>
    input[name] == null ? null : (members.get(name) ?? null);
  const event: NewEvent = {
    tenantKey: tenant.key,
    sourceKey: PUBLISHED,
    id: input.id ?? uuidv7(),
    mayRepeat: input.id != null,
    type: input.type,
    occurredAt: input.occurredAt ?? new Date(),
    isDated: input.occurredAt != null,
    orderingKey: input.orderingKey ?? null,
    subjects: input.subjects?.length ? input.subjects : null,
    client: cut('client'),
    changes: cut('changes'),
    data: members.get('data') ?? '{}',
  };
  try {
    const type = await intake.catalog?.require(input.type, 'type');
    await type?.check?.({ root: 'data', json: event.data, value: input.data }, tenant.key);
  } catch (error) {
    // The catalog may have changed since. Refusing a repeat would tell its caller that it was never sent.
    if (!(error instanceof Refusal && (await intake.isStored?.(event)))) throw error;
  }
  return event;
}

async function tenantOf({ directory, tenant, onTenantFound }: Intake, input: EventInput): Promise<TenantRef> {
  const { tenantId, externalId, environment } = input;
  let found = tenant;
  const agree = async (field: string, named: KnownTenant | undefined): Promise<void> => {
    // The same answer whether it is someone else's or nobody's.
    if (!named || (found && named.key !== found.key)) {
      throw new Refusal('not_found', `There is no such tenant as ${field} names.`, { field });
    }
    if (!found) await onTenantFound?.(named);
    found = named;
  };

  if (tenantId != null) await agree('tenantId', await directory.tenantById(tenantId));
  if (externalId != null) {
    const wanted = environment ?? found?.environment;
    if (!wanted) throw invalid('environment', 'environment is required with externalId: test or live.');
    await agree('externalId', await directory.tenantByExternalId(externalId, wanted));
  }
  if (!found)
    throw invalid('tenantId', "Name the event's tenant with tenantId, or externalId and environment.");
  if (environment && environment !== found.environment) {
    throw invalid('environment', `environment is ${environment}, but this is a ${found.environment} tenant.`);
  }
  return found;
}
