import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import * as fc from 'fast-check';
import pg from 'pg';
import { describe, test } from 'vitest';
import { withConnection } from '../../outbox/connection.ts';
import { installOutbox } from '../../outbox/install-outbox.ts';
import { prepareRow } from '../../outbox/outbox-rows.ts';
import { succeed } from '../support/api-client.ts';
import { createDatabase } from '../support/databases.ts';
import { eventually } from '../support/engine.ts';
import { usePlatform } from '../support/platform.ts';
import { spawnCommand } from '../support/processes.ts';

const platform = usePlatform();
const event = (fields = {}) => ({ type: 'member.created', data: {}, ...fields });
const publish = (db, value) =>
  db.query('select hookwright_publish($1)', [typeof value === 'string' ? value : JSON.stringify(value)]);
const range = (length) => Array.from({ length }, (_, n) => n);
const storedIds = async (tenant) => (await tenant.all('/v1/events')).map(({ id }) => id).reverse();

/** An application's own database, and relays from it that by default never poll. */
async function startApplication({ onTestFinished }, tenant, { install = true, encoding = '' } = {}) {
  const options = encoding && `encoding '${encoding}' locale 'C'`;
  const { url, drop } = await createDatabase(undefined, undefined, options);
  if (install) await withConnection(url, installOutbox);
  const db = new pg.Pool({ connectionString: url, max: 22 }).on('error', () => {});
  db.on('connect', (client) => client.on('error', () => {}));
  const relays = [];
  onTestFinished(async () => {
    await Promise.all(relays.map((relay) => relay.stop('SIGKILL')));
    // Not awaited: a test that failed may still hold a client.
    db.end();
    await drop();
  });
  const count = async (where) =>
    (await db.query(`select count(*)::int from hookwright_outbox where ${where}`)).rows[0].count;
  return {
    url,
    db,
    waiting: () => count('set_aside_at is null'),
    setAside: () => count('set_aside_at is not null'),
    run: (...args) => spawnCommand(['outbox', ...args, '--from', url], {}).exited,
    startRelay({ poll = '3600', ...env } = {}) {
      const settings = { HOOKWRIGHT_URL: platform.url, HOOKWRIGHT_KEY: tenant.token, ...env };
      relays.push(spawnCommand(['outbox', 'relay', '--from', url, '--poll', poll], settings));
      return relays.at(-1);
    },
  };
}

/** A way to the API that can lose its answers, after the API has done the work. */
async function startLossyProxy({ onTestFinished }) {
  const proxy = { losesAnswers: true, url: '' };
  const server = createServer((socket) => {
    const api = connect(platform.settings.PORT, '127.0.0.1').on('error', () => {});
    socket.on('error', () => api.destroy()).pipe(api);
    api.on('data', (chunk) => (proxy.losesAnswers ? socket.resetAndDestroy() : socket.write(chunk)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return Object.assign(proxy, { url: `http://127.0.0.1:${server.address().port}` });
}

describe.concurrent('the outbox', { timeout: 180_000 }, () => {
  test.for(['SQL_ASCII', 'WIN1252'])(
    'in %s, a row with no UTF-8 form blocks nothing',
    async (encoding, context) => {
      const { expect } = context;
      const tenant = await platform.createTenant();
      const app = await startApplication(context, tenant, { encoding });
      await publish(app.db, event({ id: 'before', orderingKey: 'k', data: { name: 'Åsa' } }));
      await app.db.query(`select hookwright_publish(E'{"type":"member.created","data":{"name":"\\x81"}}')`);
      await publish(app.db, event({ id: 'after', orderingKey: 'k' }));
      app.startRelay();
      await eventually(app.waiting, 0);
      expect(await storedIds(tenant)).toEqual(['before', 'after']);
      expect((await tenant.get('/v1/events/before')).text).toContain('Åsa');
      const { rows } = await app.db.query('select id, reason from hookwright_outbox');
      expect(rows).toEqual([{ id: '2', reason: expect.stringMatching(/not UTF-8.*0x81/) }]);
    },
  );

  test('delivers every committed event and no other, in order, while relays are killed', async (context) => {
    const { expect } = context;
    const { tenant, receiver } = await platform.setUp({ ordered: true });
    const app = await startApplication(context, tenant);
    await app.db.query('create table counters as select key, 0 as n from generate_series(0, 9) key');
    const long = await app.db.connect();
    await long.query('begin');
    await publish(long, event({ data: { mark: 'long' } }));

    const dice = await fc.sample(fc.nat(999), { seed: 7, numRuns: 997, unbiased: true });
    let throws = 0;
    const roll = (sides) => dice[throws++ % dice.length] % sides;
    const committed = [];
    let quota = 0;
    let marks = 0;
    async function write() {
      const db = await app.db.connect();
      while (committed.length < quota) {
        const key = roll(10);
        const written = range(1 + roll(3)).map(() => `m${marks++}`);
        await db.query('begin');
        for (const mark of written) {
          const { rows } = await db.query('update counters set n = n + 1 where key = $1 returning n', [key]);
          await publish(db, event({ orderingKey: `k${key}`, data: { mark, key, n: rows[0].n } }));
        }
        const commits = roll(3) > 0;
        await db.query(commits ? 'commit' : 'rollback');
        if (commits) committed.push(...written);
      }
      db.release();
    }

    let active = app.startRelay();
    await active.printed('relay active');
    for (let round = 0; round < 3; round++) {
      const standby = app.startRelay();
      await standby.printed('relay standing by');
      quota += 250;
      const writers = Promise.all(range(20).map(write));
      await expect.poll(() => committed.length, { interval: 2 }).toBeGreaterThan(quota - 100);
      expect(standby.output()).not.toContain('relay active');
      await active.stop('SIGKILL');
      await Promise.all([writers, standby.printed('relay active')]);
      active = standby;
    }
    await eventually(() => receiver.requests.length, committed.length);
    await long.query('commit');
    long.release();
    await eventually(() => receiver.requests.at(-1).json.data.mark, 'long');
    await eventually(app.waiting, 0);

    const arrived = receiver.requests.map(({ json }) => json.data);
    expect(marks).toBeGreaterThan(committed.length);
    expect(arrived.map(({ mark }) => mark).sort()).toEqual([...committed, 'long'].sort());
    expect(await storedIds(tenant)).toHaveLength(arrived.length);
    for (const key of range(10)) {
      const numbers = arrived.filter((data) => data.key === key).map(({ n }) => n);
      expect(numbers).toEqual(numbers.map((_, index) => index + 1));
    }
    expect(await active.stop()).toMatchObject({ code: 0, stderr: '' });
  });

  test('keeps bytes, and loses or doubles nothing through a wrong key, lost answers and a lost session', async (context) => {
    const { expect } = context;
    const { tenant, receiver } = await platform.setUp();
    const app = await startApplication(context, tenant);
    const data = '{ "z":12345678901234567890, "a":1.10,\n"text":"\\u0000 \\u00e5 å 😀" }';
    await publish(app.db, ` {"type":"member.created", "id":null, "data":${data}}`);
    const [row] = (await app.db.query('select * from hookwright_outbox')).rows;

    for (const [env, code] of [
      [{ HOOKWRIGHT_KEY: 'wrong' }, 'unauthorized'],
      [{ HOOKWRIGHT_URL: `${platform.url}/elsewhere` }, 'not_found'],
    ]) {
      const wrong = app.startRelay(env);
      await wrong.printed(code);
      expect(await wrong.stop()).toMatchObject({ code: 0 });
    }
    const proxy = await startLossyProxy(context);
    await app.startRelay({ HOOKWRIGHT_URL: proxy.url }).printed('connection_failed');
    expect([await app.waiting(), await app.setAside()]).toEqual([1, 0]);
    proxy.losesAnswers = false;
    await eventually(app.waiting, 0);
    await eventually(() => receiver.requests.length, 1);
    expect(receiver.requests[0].text).toContain(`"data":${data}}`);
    expect(receiver.requests[0].json.occurredAt).toBe(row.created_at.toISOString());

    await app.db.query('select pg_terminate_backend(pid) from hookwright_outbox_relay');
    await publish(app.db, event({ id: 'later' }));
    await eventually(() => storedIds(tenant), [row.default_event_id, 'later']);
  });

  test('sets aside a thousand bad rows, which block nothing and can be requeued', async (context) => {
    const { expect } = context;
    const tenant = await platform.createTenant();
    const app = await startApplication(context, tenant);
    await tenant.publish({ id: 'taken', data: { other: true } });
    const bad = [
      [event({ id: 'mended', type: 'not.yet' }), /^invalid \(type\): .*not\.yet/],
      [event({ id: 'taken' }), /^event_id_reused \(id\)/],
      [event({ tenantId: 'nobody' }), /^not_found \(tenantId\)/],
      [event({ data: { text: 'x'.repeat(2 ** 20) } }), /^too_large/],
      [event({ data: JSON.parse(`${'{"a":'.repeat(101)}1${'}'.repeat(101)}`) }), /^too_large/],
      [event({ 'a\0\u001b': 1 }), /^invalid/],
      [[event()], /must be a JSON object/],
    ];
    const events = [
      ...bad.map(([value]) => value),
      ...range(1100).map((n) => event({ id: `e${n}`, orderingKey: 'k', ...(n % 11 ? { data: 7 } : {}) })),
      ...range(12).map((n) => event({ id: `large${n}`, orderingKey: 'k', data: { text: 'x'.repeat(1e6) } })),
    ];
    await app.db.query('select hookwright_publish(event::json) from unnest($1::text[]) event', [
      events.map((value) => JSON.stringify(value)),
    ]);
    app.startRelay();
    await eventually(app.waiting, 0, 150_000);
    const good = ['taken', ...range(100).map((n) => `e${n * 11}`), ...range(12).map((n) => `large${n}`)];
    expect(await storedIds(tenant)).toEqual(good);

    const listed = (await app.run('list', '--json')).stdout.split('\n').map((line) => JSON.parse(line));
    expect(listed).toHaveLength(bad.length + 1000);
    for (const [index, [, reason]] of bad.entries()) expect(listed[index].reason).toMatch(reason);

    await succeed(platform.admin.put('/v1/admin/event-types/not.yet', {}));
    expect(await app.run('requeue', listed[0].id, '99999')).toMatchObject({
      code: 1,
      stdout: 'Rows requeued: 1.',
      stderr: 'These are not set aside: 99999.\n',
    });
    await eventually(async () => (await tenant.get('/v1/events/mended')).status, 200);
    expect(await app.setAside()).toBe(listed.length - 1);
  });

  test('a standby takes over from a frozen relay, which breaks no order when it thaws', async (context) => {
    const { expect } = context;
    const tenant = await platform.createTenant();
    const app = await startApplication(context, tenant);
    const frozen = app.startRelay();
    await frozen.printed('relay active');
    const standby = app.startRelay();
    await standby.printed('relay standing by');
    await app.db.query(`select hookwright_publish(json_build_object(
      'type', 'member.created', 'id', 'e' || n, 'orderingKey', 'k', 'data', json '{}')) from generate_series(0, 1499) n`);
    await expect.poll(app.waiting, { interval: 1 }).toBeLessThan(1500);
    frozen.child.kill('SIGSTOP');
    // A renewal that is on its way would give it a whole new turn.
    const busy = `select from hookwright_outbox_relay join pg_stat_activity using (pid)
      where state = 'active' and query like 'update hookwright_outbox_relay%'`;
    await eventually(async () => (await app.db.query(busy)).rowCount, 0);
    await app.db.query(`update hookwright_outbox_relay set until = until - interval '10 s'`);
    await standby.printed('relay active');
    frozen.child.kill('SIGCONT');
    await frozen.printed('relay standing by');
    await eventually(app.waiting, 0);
    expect(await storedIds(tenant)).toEqual(range(1500).map((n) => `e${n}`));
  });

  test('installs twice beside an open transaction, and never prints the password', async (context) => {
    const { expect } = context;
    const app = await startApplication(context, { token: 'unused' }, { install: false });
    expect(await app.startRelay().exited).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('outbox install'),
    });
    expect(await app.run('install')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('now installed'),
    });
    const open = await app.db.connect();
    await open.query(`begin; set local search_path = ''; select public.hookwright_publish('{}')`);
    expect(await withConnection(app.url, installOutbox)).toEqual({ schema: 'public', created: false });
    await open.query('commit');
    open.release();
    expect(await app.waiting()).toBe(1);

    const { host } = new URL(app.url);
    for (const args of [
      ['relay', '--from', `postgres://nobody:hunter2@${host}/none`],
      ['install', '--from', `postgres://nobody:hunter2/#@${host}/none`],
      ['install', '--from', app.url, `--form=postgres://nobody:hunter2@${host}/none`],
    ]) {
      const { code, stdout, stderr } = await spawnCommand(['outbox', ...args], { HOOKWRIGHT_KEY: 'k' })
        .exited;
      expect([code, stderr.trim().split('\n').length <= 2]).toEqual([1, true]);
      expect(stdout + stderr).not.toContain('hunter2');
    }
  });

  test('waits out a limit of rate, and takes it for no failure', async (context) => {
    const tenant = await platform.createTenant({ rateLimit: { publish: 1 } });
    const app = await startApplication(context, tenant);
    for (const n of range(20)) await publish(app.db, event({ orderingKey: `key ${n}` }));
    const relay = app.startRelay();
    await eventually(app.waiting, 0);
    context.expect(await storedIds(tenant)).toHaveLength(20);
    context.expect(relay.output()).not.toContain('interrupted');
  });

  test('with notifications off, the poll finds what a role with only `insert` publishes', async (context) => {
    const tenant = await platform.createTenant();
    const app = await startApplication(context, tenant);
    await app.startRelay({ poll: '0.2' }).printed('relay active');
    await app.db.query(`
      grant insert on hookwright_outbox to pg_monitor;
      set local role pg_monitor;
      set local hookwright.notify = off;
      select hookwright_publish('${JSON.stringify(event({ id: 'quiet' }))}')`);
    context.expect(await eventually(() => storedIds(tenant), { length: 1 })).toEqual(['quiet']);
  });

  test("a row's defaults fill only what its event lacks", async ({ expect }) => {
    const given = fc.record(
      { id: fc.option(fc.string()), occurredAt: fc.option(fc.string()), data: fc.jsonValue() },
      { requiredKeys: [] },
    );
    const property = fc.property(given, fc.nat(2), (value, indent) => {
      const text = JSON.stringify(value, null, indent);
      const prepared = prepareRow({ id: '1', defaultEventId: 'd', createdAt: 0, event: text });
      expect(JSON.parse(prepared.text)).toEqual({
        ...JSON.parse(text),
        id: value.id ?? 'd',
        occurredAt: value.occurredAt ?? '1970-01-01T00:00:00.000Z',
      });
    });
    await fc.assert(property, { seed: 7 });
  });
});
