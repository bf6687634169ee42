import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Hookwright, HookwrightError } from '../../client/hookwright.ts';
import { SCOPES } from '../../src/organizations/organization-entities.ts';
import { fetchProfile } from '../remote/fetch-profile.ts';
import { keep, readKept } from './kept-value.ts';
import type { SampleReceiver } from './sample-receiver.ts';
import { failed, succeeded } from './terminal.ts';

export const SAMPLE_EVENT = {
  type: 'points.earned',
  data: { memberId: 'mem_42', points: 120, balance: 1370 },
};

const EXTERNAL_ID = 'demo';
const ARRIVAL_MS = 15_000;

export interface Demo {
  apiUrl: string;
  adminToken: string;
  organizationId: string;
  keys: { test: string; live: string };
}

const clientOf = ({ apiUrl, keys }: Demo): Hookwright => new Hookwright({ url: apiUrl, key: keys.test });

/** For `catch`: turns a refusal with this status into undefined. */
function ignoreStatus(status: number): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof HookwrightError && error.status === status)) throw error;
  };
}

/** Finds the demo organization and its keys, and makes afresh whatever the user has deleted or revoked. */
export async function prepareDemo(apiUrl: string, adminToken: string, dataDir: string): Promise<Demo> {
  const admin = new Hookwright({ url: apiUrl, key: adminToken });
  const organizationId = await findOrCreateOrganization(admin);

  async function keyFor(environment: 'test' | 'live'): Promise<string> {
    const file = join(dataDir, `demo-${environment}-key`);
    const kept = readKept(file);
    if (kept && (await new Hookwright({ url: apiUrl, key: kept }).listEventTypes().catch(ignoreStatus(401))))
      return kept;
    const { key } = await admin.createApiKey(organizationId, { environment, scopes: SCOPES, name: 'Demo' });
    return keep(file, key);
  }
  return {
    apiUrl,
    adminToken,
    organizationId,
    keys: { test: await keyFor('test'), live: await keyFor('live') },
  };
}

async function findOrCreateOrganization(admin: Hookwright): Promise<string> {
  const [found] = (await admin.listOrganizations({ externalId: EXTERNAL_ID })).data;
  if (found) return found.id;
  const { id } = await admin.createOrganization({
    name: 'Demo',
    externalId: EXTERNAL_ID,
    alertEmails: ['owner@demo.test'],
  });
  succeeded('Created the organization "Demo"');
  return id;
}

/** A secret is shown only once, so each start rotates the endpoint's to learn it. */
export async function registerReceiver(demo: Demo, receiver: SampleReceiver, dataDir: string): Promise<void> {
  const client = clientOf(demo);
  const url = `http://${receiver.address}/webhooks`;
  const idFile = join(dataDir, 'sample-endpoint-id');
  const id = readKept(idFile);
  const changes = { url, isActive: true, rotateSecret: true };
  let endpoint = id && (await client.updateEndpoint(id, changes).catch(ignoreStatus(404)));
  if (!endpoint) {
    const catalog = await client.listEventTypes({ limit: 200 });
    const eventTypes = catalog.data.map(({ name }) => name);
    endpoint = await client.createEndpoint({ url, eventTypes, description: 'Sample receiver' });
    keep(idFile, endpoint.id);
  }
  const profile = await fetchProfile(client, endpoint.profile);
  receiver.endpoint = { url, profile, secret: endpoint.publicKey ?? String(endpoint.secret) };
}

/** Publishes an event, and waits for the receiver to verify it. */
export async function showDelivery(
  demo: Demo,
  receiver: SampleReceiver,
  stopping: AbortSignal,
): Promise<void> {
  const id = `demo_${randomBytes(6).toString('hex')}`;
  const verified = new Promise<boolean>((resolve) => {
    receiver.on('verified', (eventId) => (eventId ?? id) === id && resolve(true));
  });
  await clientOf(demo).publishEvent({ id, ...SAMPLE_EVENT });
  const gaveUp = sleep(ARRIVAL_MS, false, { ref: false, signal: stopping });
  if (!(await Promise.race([verified, gaveUp]))) {
    failed(`The sample event has not arrived. GET /v1/events/${id} says why.`);
  }
}

export async function makePortalLink(demo: Demo): Promise<string> {
  return (await clientOf(demo).createPortalLink()).url;
}

/** For `catch`: the user may have changed the demo, by retiring its event type say, and that stops nothing. */
export function reportRefusal(error: unknown): void {
  if (!(error instanceof HookwrightError)) throw error;
  failed(`The sample delivery cannot be shown. ${error.message}`);
}
