import { test } from 'vitest';
import { OWN_TROUBLE } from '../../../src/log/delivery-entities.ts';
import { succeed } from '../../support/api-client.ts';
import { deliveryOf, eventually, setGate } from '../../support/engine.ts';
import { enterPortal as enterBy } from '../portal-kit.ts';
import { platform, site } from './site.ts';

/** These need a worker, but neither the browser nor the proxy. */
const enterPortal = (tenant, body) => enterBy(tenant, body, (link) => link.replace(site, platform.url));

test.concurrent('a hold and expired events show, and the form ends the hold', async ({ expect }) => {
  const answer = (_, response) => void response.writeHead(429, { 'retry-after': '600' }).end();
  const { tenant, endpoint, receiver } = await platform.setUp({ answer });
  const portal = await enterPortal(tenant);
  const path = `/endpoints/${endpoint.id}`;
  const refused = await deliveryOf(tenant, (await tenant.publish()).id, { status: 'failed' });
  const waiting = await deliveryOf(tenant, (await tenant.publish()).id, { status: 'pending' });
  const gate = await setGate(platform, endpoint, 'holds = holds');
  await platform.sql('insert into expired_events values ($1, 7)', [gate.endpoint_key]);

  const until = `hold until <time datetime="${(await endpoint.read()).heldUntil}"`;
  for (const page of ['', path, `/deliveries/${waiting.id}`])
    expect((await portal.get(page)).text).toContain(until);
  for (const page of ['', path]) expect((await portal.get(page)).text).toContain('7 missed events were not');
  const reader = await enterPortal(tenant, { readOnly: true });
  expect((await reader.get(path)).text).not.toContain('/recover');

  receiver.answer = 200;
  await portal.post(`${path}/recover`);
  for (const { eventId } of [refused, waiting]) await deliveryOf(tenant, eventId, { status: 'delivered' });
  expect((await portal.get(path)).text).not.toContain('On hold');
});

test.concurrent('only the ticked box restarts what was given up on purpose', async ({ expect }) => {
  const { tenant, endpoint } = await platform.setUp({ paused: true });
  const portal = await enterPortal(tenant);
  const path = `/endpoints/${endpoint.id}`;
  const givenUp = await tenant.publish();
  await succeed(tenant.post(`${endpoint.path}/abandon`, {}));
  await deliveryOf(tenant, givenUp.id, { status: 'abandoned' });
  await endpoint.change({ paused: false, isActive: false });
  const missed = await tenant.publish();

  for (const button of ['switch-on-and-recover', 'recover-owed', 'recover']) {
    expect((await portal.post(`${path}/${button}`)).status).toBe(303);
    await eventually(endpoint.read, { recovering: false });
    expect(await tenant.deliveries({ eventId: givenUp.id })).toMatchObject([{ status: 'abandoned' }]);
  }
  await deliveryOf(tenant, missed.id, { status: 'delivered' });
  await portal.post(`${path}/recover`, { includeGivenUp: 'true' });
  await deliveryOf(tenant, givenUp.id, { status: 'delivered' });
});

test.concurrent("a delivery's page tells of our own trouble, and keeps its cause back", async ({
  expect,
}) => {
  const { tenant } = await platform.setUp({ paused: true });
  const { id } = await deliveryOf(tenant, (await tenant.publish()).id);
  await platform.sql(
    `update open_deliveries set own_troubles = 1, own_trouble_cause = 'proxy.internal' where delivery_id = $1`,
    [id],
  );
  const { text } = await (await enterPortal(tenant)).get(`/deliveries/${id}`);
  expect(text).toContain(OWN_TROUBLE);
  expect(text).not.toContain('proxy.internal');
});
