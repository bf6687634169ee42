import { defineEntity, type InferEntity, p } from '@mikro-orm/core';

export const DISABLED_BY = ['owner', 'failures', 'gone'] as const;

/** The part of a gate that people set and see. Only routines write it. */
export const Gate = defineEntity({
  name: 'Gate',
  tableName: 'gates',
  readonly: true,
  properties: {
    endpointKey: p.integer().primary().autoincrement(false),
    tenantKey: p.integer(),
    active: p.boolean(),
    paused: p.boolean(),
    suspended: p.boolean(),
    autoResume: p.boolean(),
    ordered: p.boolean(),
    maxConcurrency: p.integer(),
    rateLimit: p.double().$type<number>().nullable(),
    failures: p.integer(),
    lastError: p.text().nullable(),
    disabledBy: p.enum(DISABLED_BY).nullable(),
    disabledAt: p.datetime().nullable(),
    disabledReason: p.text().nullable(),
    heldUntil: p.datetime().nullable(),
    probeAt: p.datetime().nullable(),
    probeUntil: p.datetime().nullable(),
  },
});
export type Gate = InferEntity<typeof Gate>;
