import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findFreePort } from '../../cli/dev/free-port.ts';
import { findPromtool } from '../../scripts/ensure-promtool.js';
import { Database } from '../../src/db/database.ts';
import { createLogger } from '../../src/logging/logger.ts';
import { Metrics } from '../../src/logging/metrics.ts';
import { Scraper } from '../../src/metrics/scraper.ts';
import { readSettings } from '../../src/settings/read-settings.ts';
import { apiClient } from '../support/api-client.ts';
import { eventually, setMeter, suspend } from '../support/engine.ts';
import { usePlatform } from '../support/platform.ts';

const [METRICS_TOKEN, NEXT_TOKEN, PUBLISH_TOKEN] = ['m', 'n', 'p'].map((letter) => letter.repeat(32));
const RULES = 'deploy/alert-rules.yml';
const AGE = 'hookwright_oldest_due_delivery_age_seconds';
const platform = usePlatform({
  workers: 0,
  env: { METRICS_TOKEN: `${METRICS_TOKEN},${NEXT_TOKEN}`, PUBLISH_TOKEN },
});

const samplesOf = (text) =>
  Object.fromEntries(
    [...text.matchAll(/^([^#\s]\S*) (\S+)$/gm)].map(([, name, value]) => [name, Number(value)]),
  );
const scrape = async (client = platform.client(METRICS_TOKEN)) =>
  samplesOf((await client.get('/metrics')).text);

function promtool(args, input) {
  const { status, stdout, stderr } = spawnSync(findPromtool() ?? 'promtool', args, {
    input,
    encoding: 'utf8',
  });
  expect(status, `${stdout}${stderr}`).toBe(0);
}

test('the alert rules are sound, and each fires when it should', () => {
  const cases = 'test/metrics/alert-rules.cases.yml';
  promtool(['check', 'rules', '--lint-fatal', RULES]);
  promtool(['test', 'rules', cases]);
  for (const [, name] of readFileSync(RULES, 'utf8').matchAll(/alert: (\w+)/g)) {
    expect(readFileSync(cases, 'utf8')).toContain(`alertname: ${name}\n`);
    expect(readFileSync('docs/monitoring.md', 'utf8')).toContain(name);
  }
});

test('promtool accepts a scrape, which has just the metrics that the rules and the docs name', async () => {
  const { text, headers } = await platform.admin.get('/metrics');
  expect(headers.get('content-type')).toContain('text/plain; version=0.0.4');
  promtool(['check', 'metrics'], text);
  const namesIn = (file) => new Set(readFileSync(file, 'utf8').match(/hookwright_\w+/g));
  const served = new Set(text.match(/(?<=# TYPE )hookwright_\w+/g));
  expect(namesIn(RULES).difference(served)).toEqual(new Set());
  expect(namesIn('docs/monitoring.md')).toEqual(served);
});

test('only the metrics tokens and the admin token may scrape the API', async () => {
  const { token: key } = await platform.createTenant();
  const tokens = [METRICS_TOKEN, NEXT_TOKEN, platform.admin.token, PUBLISH_TOKEN, key, 'made-up', undefined];
  const answers = await Promise.all(tokens.map((token) => platform.client(token).get('/metrics')));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 403, 403, 401, 401]);
  expect(() => readSettings({ ...platform.settings, METRICS_TOKEN: PUBLISH_TOKEN }, 'api')).toThrow(
    'METRICS_TOKEN must differ',
  );
});

test('a scrape is answered without PostgreSQL, and leaves out what it cannot know', async () => {
  const db = new Database(`postgres://127.0.0.1:${await findFreePort()}/away`);
  onTestFinished(() => db.close());
  const scraper = new Scraper({ db, log: createLogger('silent'), metrics: new Metrics() }, () =>
    Promise.reject(new Error('away')),
  );
  const samples = samplesOf(await (await scraper.respond()).text());
  expect(samples).toMatchObject({
    hookwright_postgres_up: 0,
    hookwright_redis_up: 0,
    hookwright_events_accepted_total: 0,
  });
  expect(samples).not.toHaveProperty(AGE);
});

describe('while no worker runs', () => {
  let tenant;
  let endpoint;
  const age = async () => (await scrape())[AGE];
  const setTickets = (assignments) =>
    platform.sql(`update open_deliveries set ${assignments} where due_at is not null`);

  beforeAll(async () => {
    ({ tenant, endpoint } = await platform.setUp());
    await tenant.publishMany(5);
  });

  test('an unclaimed delivery ages, unless its endpoint would not take it', async () => {
    await eventually(async () => (await age()) > 0, true);
    await setTickets("due_at = now() - interval '1 h'");
    expect(await scrape()).toMatchObject({
      hookwright_workers: 0,
      hookwright_backlog_deliveries: 5,
      hookwright_events_accepted_total: 5,
    });
    for (const close of [
      (closed) => endpoint.change({ paused: closed }),
      (closed) => endpoint.change({ isActive: !closed }),
      (closed) => suspend(platform, tenant, closed),
    ]) {
      await close(true);
      expect(await age()).toBe(0);
      await close(false);
      expect(await age()).toBeGreaterThanOrEqual(3600);
    }
  });

  test('a full endpoint waits on us only once its leases have run out', async () => {
    await setTickets("lease = job_number, lease_until = now() + interval '1 h'");
    expect(await age()).toBe(0);
    await setTickets("lease_until = now() - interval '10 min'");
    expect(Math.floor((await age()) / 600)).toBe(1);
  });

  test("a retry's gap and a rate limit's spacing count only once they are over", async () => {
    await setTickets("stage = 'delayed', lease = null, lease_until = null, due_at = now() + interval '1 h'");
    await setMeter(platform, endpoint, "tickets = 0, wake_at = now() + interval '1 h'");
    expect(await age()).toBe(0);
    await setMeter(platform, endpoint, "wake_at = now() - interval '10 min'");
    expect(Math.floor((await age()) / 600)).toBe(1);
    await setTickets("due_at = now() - interval '20 min'");
    expect(Math.floor((await age()) / 600)).toBe(2);
  });

  test('an endpoint that is off counts, and one that is deleted does not', async () => {
    await endpoint.change({ isActive: false });
    expect(await scrape()).toMatchObject({ hookwright_endpoints_off: 1 });
    await tenant.delete(endpoint.path);
    expect(await scrape()).toMatchObject({ hookwright_endpoints_off: 0, hookwright_backlog_deliveries: 0 });
  });

  test('a large backlog is estimated', async () => {
    onTestFinished(() => platform.sql('truncate open_deliveries'));
    await platform.sql(`
      insert into open_deliveries (delivery_id, event_key, endpoint_key, stage)
      select lpad(to_hex(n), 32, '0')::uuid, n, 0, 'parked' from generate_series(1, 60000) n`);
    expect((await scrape()).hookwright_backlog_deliveries / 60_000).toBeCloseTo(1, 0.7);
  });
});

test('a worker counts its attempts, and names no tenant or endpoint', async () => {
  const WORKER_PORT = String(await findFreePort());
  await platform.startWorker({ WORKER_PORT });
  const worker = apiClient(() => `http://127.0.0.1:${WORKER_PORT}`);
  const { tenant, endpoint } = await platform.setUp();
  await tenant.addEndpoint(await platform.startReceiver({ answer: () => 500 }), {
    retrySchedule: [0.1, 0.1],
  });
  await tenant.publish({ id: 'once' });
  await tenant.publish({ id: 'once' });

  await eventually(() => scrape(worker), {
    'hookwright_attempts_total{outcome="delivered"}': 1,
    'hookwright_attempts_total{outcome="failed"}': 2,
    'hookwright_attempts_total{outcome="abandoned"}': 1,
    hookwright_attempt_duration_seconds_count: 4,
    hookwright_first_attempt_delay_seconds_count: 2,
    hookwright_backlog_deliveries: 0,
    hookwright_workers: 1,
    hookwright_postgres_up: 1,
    hookwright_redis_up: 1,
    [AGE]: 0,
  });
  expect(await scrape()).toMatchObject({ hookwright_events_accepted_total: 6 });
  const { text } = await worker.get('/metrics');
  expect(samplesOf(text).hookwright_first_attempt_delay_seconds_sum).toBeGreaterThan(0);
  for (const id of [tenant.id, endpoint.id]) expect(text).not.toContain(id);
});
