import { z } from 'zod';
import { RawJson, rawJsonSchema } from '../json/raw-json.ts';
import type { TenantRef } from '../organizations/organization-entities.ts';
import type { StoredEvent } from './event-entity.ts';

export const eventView = z.object({
  id: z.string(),
  type: z.string(),
  tenantId: z.string(),
  occurredAt: z.date(),
  receivedAt: z.date(),
  orderingKey: z.string().nullable(),
  subjects: z.array(z.string()),
  client: rawJsonSchema,
  changes: rawJsonSchema,
  data: rawJsonSchema,
});

export type EventView = z.output<typeof eventView>;

export function showEvent(tenant: TenantRef, event: StoredEvent): EventView {
  return {
    id: event.id,
    type: event.type,
    tenantId: tenant.id,
    occurredAt: event.occurredAt,
    receivedAt: event.receivedAt,
    orderingKey: event.orderingKey ?? null,
    subjects: event.subjects ?? [],
    client: new RawJson(event.client ?? 'null'),
    changes: new RawJson(event.changes ?? 'null'),
    data: new RawJson(event.data),
  };
}
