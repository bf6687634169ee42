import type { Behaviour, Endpoint, Kind, Sender } from './ledger.ts';
import { TRANSFORMS } from './payloads.ts';
import type { ApiClient } from './rig/api-client.ts';
import { API_KEY, newSecret } from './secrets.ts';
import type { TokenServer } from './token-server.ts';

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

/** An endpoint behind a source names no types. */
type EndpointPlan = [behaviour: Behaviour, eventTypes: string[], ...kinds: Kind[]];

interface TenantPlan {
  organization: string;
  environment: 'test' | 'live';
  sender?: Sender;
  endpoints: EndpointPlan[];
}

/** Two tenants share an organization, since the wall between its environments must hold as well. */
const TENANTS: TenantPlan[] = [
  {
    organization: 'north',
    environment: 'live',
    sender: 'standard',
    endpoints: [
      ['healthy', ALL],
      ['flaky', [FREQUENT], 'ordered', 'transformed'],
      ['healthy', [RARE], 'oauth'],
      ['healthy', [], 'gateway'],
      ['flaky', [], 'gateway', 'transformed'],
    ],
  },
  {
    organization: 'north',
    environment: 'test',
    endpoints: [
      ['healthy', ALL],
      ['flaky', [FREQUENT], 'ordered', 'oauth'],
      ['slow', [RARE], 'ordered'],
      ['flaky', [RARE]],
      ['healthy', [RARE], 'transformed'],
    ],
  },
  {
    organization: 'south',
    environment: 'live',
    endpoints: [
      ['healthy', ALL],
      ['healthy', [FREQUENT], 'ordered'],
      ['slow', [RARE]],
      ['dead', [RARE]],
      ['hanging', [RARE]],
      ['flaky', [RARE], 'transformed', 'oauth'],
    ],
  },
  {
    organization: 'interrupted',
    environment: 'live',
    sender: 'github',
    endpoints: [
      ['healthy', ALL],
      ['flaky', [FREQUENT], 'ordered'],
      ['dead', [RARE], 'ordered'],
      ['healthy', [], 'gateway'],
      ['flaky', [], 'gateway', 'oauth'],
    ],
  },
];

export interface Source {
  id: string;
  sender: Sender;
  secret: string;
}

export interface Tenant {
  id: string;
  organizationId: string;
  api: ApiClient;
  source: Source | undefined;
  endpoints: Endpoint[];
}

async function createSource(api: ApiClient, sender: Sender): Promise<Source> {
  const secret = newSecret();
  const { id } = await api.call<{ id: string }>('POST', '/v1/sources', {
    name: sender,
    profile: sender,
    secret,
  });
  return { id, sender, secret };
}

export async function createTenants(
  admin: ApiClient,
  receiverUrl: string,
  tokens: TokenServer,
): Promise<Tenant[]> {
  type Organization = { id: string; tenants: Record<'test' | 'live', string> };
  const organizations = new Map<string, Organization>();
  const tenants: Tenant[] = [];
  for (const { organization: name, environment, sender, endpoints: plans } of TENANTS) {
    // The log's sample is read as fast as the APIs answer.
    const rateLimit = { other: 100_000 };
    const organization =
      organizations.get(name) ??
      (await admin.call<Organization>('POST', '/v1/admin/organizations', { name, rateLimit }));
    organizations.set(name, organization);
    const scopes = ['events:write', 'webhooks:read', 'webhooks:write'];
    const { key } = await admin.call<{ key: string }>(
      'POST',
      `/v1/admin/organizations/${organization.id}/api-keys`,
      { environment, scopes },
    );
    const api = admin.withToken(key);
    const tenantId = organization.tenants[environment];
    const source = sender && (await createSource(api, sender));

    const endpoints = plans.map(async ([behaviour, eventTypes, ...kinds]): Promise<Endpoint> => {
      const id = [name, environment, behaviour, ...kinds].join('-');
      const behind = kinds.includes('gateway') ? source : undefined;
      const secret = behind?.secret ?? newSecret();
      const endpoint: Endpoint = {
        id,
        tenantId,
        url: `${receiverUrl}/${id}`,
        behaviour,
        eventTypes,
        ordered: kinds.includes('ordered'),
        transformed: kinds.includes('transformed'),
        oauth: kinds.includes('oauth'),
        sender: behind?.sender,
        secrets: [{ secret, confirmedAt: 0 }],
        interrupted: name === 'interrupted',
        attempts: RETRY_SCHEDULE.length + 1,
      };
      await api.call('POST', '/v1/webhook-endpoints', {
        id,
        url: endpoint.url,
        ordered: endpoint.ordered,
        retrySchedule: RETRY_SCHEDULE,
        ...(behind ? { sourceId: behind.id } : { eventTypes, secret }),
        ...(endpoint.transformed && { transform: behind ? TRANSFORMS.ofPosted : TRANSFORMS.ofEnvelope }),
        ...(endpoint.oauth && { oauth2: tokens.register(id) }),
        ...(behaviour === 'flaky' && { headers: [API_KEY] }),
      });
      return endpoint;
    });
    tenants.push({
      id: tenantId,
      organizationId: organization.id,
      api,
      source,
      endpoints: await Promise.all(endpoints),
    });
  }
  return tenants;
}
