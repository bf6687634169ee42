import { defineEntity, type InferEntity, p } from '@mikro-orm/core';
import { ENVIRONMENTS } from '../context/context.ts';

export const PLANS = ['starter', 'growth', 'enterprise'] as const;
export const DEFAULT_PLAN = 'growth';

export const mayAddEndpoints = ({ plan }: Pick<Organization, 'plan'>): boolean => plan !== 'starter';

export const SCOPES = [
  'events:write',
  'webhooks:read',
  'webhooks:write',
  'org.permission.outbound_webhook',
] as const;

export type Scope = (typeof SCOPES)[number];

export const Organization = defineEntity({
  name: 'Organization',
  tableName: 'organizations',
  properties: {
    id: p.uuid().primary(),
    name: p.text(),
    plan: p.enum(PLANS),
    externalId: p.text().nullable(),
    suspended: p.boolean(),
    alertEmails: p.array(),
    allowPrivateTargets: p.array(),
    publishRate: p.integer().nullable(),
    otherRate: p.integer().nullable(),
    createdAt: p.datetime(),
    updatedAt: p.datetime().onUpdate(() => new Date()),
  },
});
export type Organization = InferEntity<typeof Organization>;

export const Tenant = defineEntity({
  name: 'Tenant',
  tableName: 'tenants',
  properties: {
    key: p.integer().primary().autoincrement(),
    id: p.text(),
    organizationId: p.uuid().nullable(),
    environment: p.enum(ENVIRONMENTS),
  },
});

export const ApiKey = defineEntity({
  name: 'ApiKey',
  tableName: 'api_keys',
  properties: {
    id: p.uuid().primary(),
    tenantKey: p.integer(),
    hash: p.text(),
    hint: p.text(),
    name: p.text().nullable(),
    scopes: p.array<Scope>(),
    createdAt: p.datetime(),
  },
});
export type ApiKey = InferEntity<typeof ApiKey>;
