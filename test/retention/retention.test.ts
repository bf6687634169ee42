import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { withReleaseNames } from '../../src/installation/release.ts';
import { succeed } from '../support/api-client.ts';
import { act, eventually, expectBalancedBooks, heldAnswer } from '../support/engine.ts';
import { usePlatform } from '../support/platform.ts';

const platform = usePlatform();

const age = (ids, by = '30 days 1 min') =>
  platform.sql('update events set received_at = now() - $2::interval where id = any($1)', [ids, by]);
const keptOf = async (ids) =>
  (await platform.sql('select id from events where id = any($1) order by key', [ids])).map(({ id }) => id);
const keyOf = async ({ id }) => (await platform.sql('select key from tenants where id = $1', [id]))[0].key;
const someoneWaitsForLock = () =>
  eventually(
    () =>
      platform.sql(
        `select distinct 1 from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`,
      ),
    { length: 1 },
  );

async function cleanUp(env) {
  const { code, stdout, stderr } = await platform.run(['cleanup'], env);
  expect(code, stderr).toBe(0);
  return stdout;
}

/** Runs a statement, and keeps its locks until the returned function commits. */
async function inOpenTransaction(text, values) {
  const client = new pg.Client(platform.settings.DATABASE_URL);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query('begin');
  await client.query(text, values);
  return () => client.query('commit');
}

async function expiredDelivery() {
  const setUp = await platform.setUp();
  const { id } = await setUp.tenant.publish();
  const delivery = await setUp.tenant.delivery(id, { status: 'delivered' });
  await age([id]);
  return { ...setUp, id, delivery, tenantKey: await keyOf(setUp.tenant) };
}

test('the repeatable job removes what has expired', async () => {
  const { id } = await expiredDelivery();
  const retention = platform.queue('retention');
  const [job] = await eventually(() => retention.getDelayed(), { length: 1 });
  await job.promote();
  await eventually(() => keptOf([id]), []);
  await eventually(() => retention.getDelayed(), { length: 1 });
  // From here on, only the tests decide when to purge.
  await retention.pause();
});

test('cleanup removes expired events with all that is theirs, and spares the young and the unfinished', async () => {
  const { tenant, receiver, endpoint } = await platform.setUp({ retrySchedule: [] });
  const publishUntil = async (id, status) => tenant.delivery((await tenant.publish({ id })).id, { status });
  await publishUntil('young', 'delivered');
  const delivered = await publishUntil('delivered', 'delivered');
  receiver.answer = 500;
  await publishUntil('abandoned', 'abandoned');
  await endpoint.change({ retrySchedule: [3600] });
  await publishUntil('failed', 'failed');
  await endpoint.change({ isActive: false });
  await tenant.publish({ id: 'missed' });
  await tenant.publish({ id: 'unwanted', type: 'member.updated' });

  const other = await platform.setUp({ answer: heldAnswer(), maxConcurrency: 1 });
  await other.tenant.addEndpoint(await platform.startReceiver());
  for (const id of ['delivering', 'pending']) await other.tenant.publish({ id });
  await eventually(() => other.tenant.deliveries({ status: 'delivered' }), { length: 2 });

  const old = ['delivered', 'abandoned', 'failed', 'missed', 'unwanted', 'delivering', 'pending'];
  await age(old);
  await age(['young'], '29 days 23 hours');
  expect(await cleanUp()).toMatch(/events: 4, deliveries: 2, attempts: 2\b/);
  expect(await keptOf(['young', ...old])).toEqual(['young', 'failed', 'delivering', 'pending']);
  expect(await other.tenant.deliveries()).toHaveLength(4);
  expect((await tenant.get(`/v1/webhook-deliveries/${delivered.id}`)).status).toBe(404);
  expect(await endpoint.read()).toMatchObject({ missedEvents: 0 });
  expect(await tenant.publish({ id: 'delivered', data: { other: true } })).toMatchObject({
    duplicate: false,
  });
  await expectBalancedBooks(platform);

  await succeed(tenant.post(`${endpoint.path}/abandon`, {}));
  await succeed(other.tenant.post(`${other.endpoint.path}/abandon`, {}));
  other.receiver.answer.release(200);
  await eventually(() => platform.sql('select 1 from open_deliveries'), []);
  await cleanUp({ RETENTION: '29d' });
  expect(await keptOf(['young', 'failed', 'delivering', 'pending'])).toEqual([]);
});

test('a replay that loses the race with the purge is a 404', async () => {
  const { tenant, tenantKey, delivery } = await expiredDelivery();
  const commit = await inOpenTransaction(
    withReleaseNames(`select purge_events($1, now(), '-infinity', 0, 10)`),
    [tenantKey],
  );
  const replay = act(tenant, delivery, 'replay');
  await someoneWaitsForLock();
  await commit();
  expect((await replay).status).toBe(404);
  await expectBalancedBooks(platform);
});

test('a replay that wins the race with the purge is honoured', async () => {
  const { receiver, tenant, tenantKey, delivery, id } = await expiredDelivery();
  const commit = await inOpenTransaction(withReleaseNames('select resend_delivery($1, $2, true)'), [
    tenantKey,
    delivery.id,
  ]);
  expect(await cleanUp()).toContain('events: 0,');
  await commit();
  await tenant.delivery(id, { status: 'delivered' });
  expect(receiver.eventIds()).toEqual([id, id]);
});

test('a long purge commits in small batches, while publishing and sending go on', async () => {
  const { tenant, endpoint } = await platform.setUp({ isActive: false });
  const ids = await tenant.publishMany(5000);
  await endpoint.change({ isActive: true });
  await age(ids);
  const commit = await inOpenTransaction(
    'select from missed_events where event_key = (select key from events where id = $1) for update',
    [ids[4000]],
  );
  const cleaning = cleanUp();
  await someoneWaitsForLock();
  expect((await keptOf(ids)).length).toBeLessThanOrEqual(2000);
  await tenant.delivery((await tenant.publish()).id, { status: 'delivered' });
  await commit();
  await cleaning;
  expect(await keptOf(ids)).toEqual([]);
});

test("all of a deleted organization's data goes, however young", async () => {
  const { tenant, endpoint } = await platform.setUp({ answer: 500, retrySchedule: [3600] });
  const tenantKey = await keyOf(tenant);
  const { id } = await tenant.publish();
  await tenant.delivery(id, { status: 'failed' });
  await succeed(platform.admin.delete(`/v1/admin/organizations/${tenant.organization.id}`));
  await eventually(
    () => platform.sql('select status from deliveries where tenant_key = $1', [tenantKey]),
    [{ status: 'abandoned' }],
  );
  const templates = () =>
    platform.sql(`select from request_templates where template ->> 'url' = $1`, [endpoint.url]);
  expect(await templates()).toHaveLength(1);
  await cleanUp();
  expect(await templates()).toEqual([]);
  await platform.sql(`update endpoints set deleted_at = deleted_at - interval '1 hour' where id = $1`, [
    endpoint.id,
  ]);
  await cleanUp();
  for (const table of ['events', 'deliveries', 'endpoints', 'gates', 'api_keys']) {
    expect(await platform.sql(`select 1 from ${table} where tenant_key = $1`, [tenantKey]), table).toEqual(
      [],
    );
  }
  expect(await platform.sql('select 1 from tenants where key = $1', [tenantKey])).toEqual([]);

  // A publish that was authorized before the deletion can commit after the tenant's row has gone.
  const straggler = await (await platform.createTenant()).publish();
  await platform.sql('update events set tenant_key = $1 where id = $2', [tenantKey, straggler.id]);
  await cleanUp();
  expect(await keptOf([straggler.id])).toEqual([]);
  await expectBalancedBooks(platform);
});
