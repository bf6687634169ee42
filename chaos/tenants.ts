import { randomBytes } from 'node:crypto';
import type { Behaviour, Endpoint } from './ledger.ts';
import type { ApiClient } from './rig/api-client.ts';

const [COMMON, FREQUENT, RARE] = ['member.updated', 'points.earned', 'code.assigned'] as const;
/** Each type as often as it is to be published. */
export const EVENT_TYPES = [
  COMMON,
  COMMON,
  COMMON,
  COMMON,
  COMMON,
  FREQUENT,
  FREQUENT,
  FREQUENT,
  FREQUENT,
  RARE,
];
const ALL = [COMMON, FREQUENT, RARE];
const RETRY_SCHEDULE = [0.1, 0.3, 1];

type EndpointPlan = [behaviour: Behaviour, eventTypes: string[], order?: 'ordered'];

/** Two tenants share an organization, since the wall between its environments must hold as well. */
const TENANTS: [organization: string, environment: 'test' | 'live', endpoints: EndpointPlan[]][] = [
  [
    'north',
    'live',
    [
      ['healthy', ALL],
      ['flaky', [FREQUENT], 'ordered'],
    ],
  ],
  [
    'north',
    'test',
    [
      ['healthy', ALL],
      ['flaky', [FREQUENT], 'ordered'],
      ['slow', [RARE], 'ordered'],
      ['flaky', [RARE]],
    ],
  ],
  [
    'south',
    'live',
    [
      ['healthy', ALL],
      ['healthy', [FREQUENT], 'ordered'],
      ['slow', [RARE]],
      ['dead', [RARE]],
      ['hanging', [RARE]],
    ],
  ],
  [
    'interrupted',
    'live',
    [
      ['healthy', ALL],
      ['flaky', [FREQUENT], 'ordered'],
      ['dead', [RARE], 'ordered'],
    ],
  ],
];

export interface Tenant {
  id: string;
  organizationId: string;
  api: ApiClient;
  endpoints: Endpoint[];
}

export function newSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`;
}

export async function createTenants(admin: ApiClient, receiverUrl: string): Promise<Tenant[]> {
  type Organization = { id: string; tenants: Record<'test' | 'live', string> };
  const organizations = new Map<string, Organization>();
  const tenants: Tenant[] = [];
  for (const [name, environment, plans] of TENANTS) {
    const organization =
      organizations.get(name) ??
      (await admin.call<Organization>('POST', '/v1/admin/organizations', { name }));
    organizations.set(name, organization);
    const scopes = ['events:write', 'webhooks:read', 'webhooks:write'];
    const { key } = await admin.call<{ key: string }>(
      'POST',
      `/v1/admin/organizations/${organization.id}/api-keys`,
      { environment, scopes },
    );
    const api = admin.withToken(key);
    const tenantId = organization.tenants[environment];

    const endpoints = plans.map(async ([behaviour, eventTypes, order]): Promise<Endpoint> => {
      const id = [name, environment, behaviour, order].filter(Boolean).join('-');
      const shared = { id, eventTypes, ordered: order === 'ordered' };
      const secret = newSecret();
      await api.call('POST', '/v1/webhook-endpoints', {
        ...shared,
        url: `${receiverUrl}/${id}`,
        secret,
        retrySchedule: RETRY_SCHEDULE,
      });
      const secrets = [{ secret, confirmedAt: 0 }];
      return {
        ...shared,
        tenantId,
        behaviour,
        secrets,
        interrupted: name === 'interrupted',
        attempts: RETRY_SCHEDULE.length + 1,
      };
    });
    tenants.push({
      id: tenantId,
      organizationId: organization.id,
      api,
      endpoints: await Promise.all(endpoints),
    });
  }
  return tenants;
}
