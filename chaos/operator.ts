import { type Endpoint, pairOf } from './ledger.ts';
import { ApiError } from './rig/api-client.ts';
import { Random } from './rig/random.ts';
import type { Run } from './run.ts';
import { newSecret } from './secrets.ts';
import type { Tenant } from './tenants.ts';

type Action = (run: Run, random: Random) => Promise<void>;

export const pathOf = ({ id }: Endpoint): string => `/v1/webhook-endpoints/${id}`;

/** For `catch`: a delivery in flight can't be replayed, nor an endpoint recovered that has just gone off again. */
export function ignoreConflict(error: unknown): void {
  if (!(error instanceof ApiError && error.status === 409)) throw error;
}

const replay: Action = async ({ tenants, ledger }, random) => {
  const { api, endpoints } = random.pick(tenants);
  const endpointId = random.pick(endpoints).id;
  type Page = { data: { id: string; eventId: string }[] };
  const { data } = await api.call<Page>('GET', `/v1/webhook-deliveries?endpointId=${endpointId}`);
  if (data.length === 0) return;
  const { id, eventId } = random.pick(data);
  const note = (): void => void ledger.replays.push(pairOf(eventId, endpointId));
  await api
    .call('POST', `/v1/webhook-deliveries/${id}/replay`, undefined, { onDoubt: note })
    .then(note, ignoreConflict);
};

const rotate: Action = async ({ tenants }, random) => {
  const { api, endpoints } = random.pick(tenants);
  const endpoint = random.pick(endpoints.filter(({ sender }) => !sender));
  const next = { secret: newSecret(), confirmedAt: Infinity };
  endpoint.secrets.push(next);
  await api.call('PATCH', pathOf(endpoint), { rotateSecret: true, secret: next.secret });
  next.confirmedAt = performance.now();
};

/** The log must go on showing where each earlier attempt went. */
const changeUrl: Action = async ({ tenants }, random) => {
  const { api, endpoints } = random.pick(tenants);
  const endpoint = random.pick(endpoints);
  await api.call('PATCH', pathOf(endpoint), { url: `${endpoint.url}?version=${random.between(0, 1000)}` });
};

function interruptedTenant({ tenants }: Run): Tenant {
  return tenants.find(({ endpoints }) => endpoints[0]?.interrupted) as Tenant;
}

const suspend: Action = async (run, random) => {
  const path = `/v1/admin/organizations/${interruptedTenant(run).organizationId}`;
  await run.stage.admin.call('PATCH', path, { suspended: true });
  await run.sleep(random.between(200, 2000));
  await run.stage.admin.call('PATCH', path, { suspended: false });
};

const switchOff: Action = async (run, random) => {
  const { api, endpoints } = interruptedTenant(run);
  const path = pathOf(random.pick(endpoints));
  await api.call('PATCH', path, { isActive: false });
  await run.sleep(random.between(200, 2000));
  await api.call('PATCH', path, { isActive: true });
  await api.call('POST', `${path}/recover`, {}).catch(ignoreConflict);
};

/** Does what operators and customers do, all through the faults. Resolves to how often it did each. */
export async function operate(run: Run): Promise<Record<string, number>> {
  const { seed, seconds } = run.options;
  const actions: [name: string, action: Action, everyMs: number][] = [
    ['replays', replay, 300],
    ['rotations', rotate, 1000],
    ['urlChanges', changeUrl, 2000],
    ['suspensions', suspend, 5000],
    ['switchOffs', switchOff, 3000],
  ];
  const counts = actions.map(async ([name, action, everyMs]) => {
    const random = new Random(seed, name);
    let count = 0;
    for (; run.clock.now() < seconds * 1000; count += 1) {
      await run.sleep(random.between(0, everyMs));
      await action(run, random);
    }
    return [name, count];
  });
  return Object.fromEntries(await Promise.all(counts));
}
