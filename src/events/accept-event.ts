import { v7 as uuidv7 } from 'uuid';
import { refuseAlertType } from '../catalog/alert-types.ts';
import type { Catalog } from '../catalog/catalog.ts';
import { type NewEvent, PUBLISHED } from '../engine/engine.ts';
import { invalid, Refusal } from '../errors/refusal.ts';
import { membersOf } from '../json/cut-json.ts';
import { namedTenant, type TenantFinder } from '../organizations/named-tenant.ts';
import { EVENT_TOO_LARGE, type EventInput, MAX_EVENT_BYTES, MAX_EVENT_DEPTH } from './event-input.ts';

export interface Intake extends TenantFinder {
  /** Asked of an event that the catalog refuses. */
  isStored?(event: NewEvent): Promise<boolean>;
  /** null takes any type, for an event that is only previewed. */
  catalog: Catalog | null;
}

export function checkEventSize(text: string): void {
  if (Buffer.byteLength(text) > MAX_EVENT_BYTES) throw new Refusal('too_large', EVENT_TOO_LARGE);
}

export function checkEventDepth(depth: number): void {
  if (depth > MAX_EVENT_DEPTH) throw new Refusal('too_large', 'An event may be at most 100 levels deep.');
}

/** Checks an event against the limits and the catalog, and cuts its payload from the text as it was sent. */
export async function acceptEvent(intake: Intake, input: EventInput, text: string): Promise<NewEvent> {
  const tenant = await namedTenant(intake, input);
  if (!tenant)
    throw invalid('tenantId', "Name the event's tenant with tenantId, or externalId and environment.");
  checkEventSize(text);
  const reached = { depth: 0 };
  const members = membersOf(text, { reached });
  checkEventDepth(reached.depth + 1);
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
