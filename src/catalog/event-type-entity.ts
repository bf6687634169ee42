import { defineEntity, type InferEntity, p } from '@mikro-orm/core';

export const EventType = defineEntity({
  name: 'EventType',
  tableName: 'event_types',
  properties: {
    name: p.text().primary(),
    description: p.text().nullable(),
    /** JSON text, as is `example`. */
    schema: p.text().nullable(),
    example: p.text().nullable(),
    survivesErasure: p.boolean(),
    retiredAt: p.datetime().nullable(),
    createdAt: p.datetime(),
    updatedAt: p.datetime(),
  },
});
export type EventType = InferEntity<typeof EventType>;
