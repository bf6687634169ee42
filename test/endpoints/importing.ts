import { randomBytes } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { readRows } from '../../cli/remote/endpoint-files/read-rows.ts';
import { verify } from '../../client/verify.ts';
import { Catalog } from '../../src/catalog/catalog.ts';
import { importEndpoints } from '../../src/endpoints/import/import-endpoints.ts';
import { openDatabase } from '../../src/installation/open-database.ts';
import { Keyring } from '../../src/secrets/keyring.ts';
import { readSettings } from '../../src/settings/read-settings.ts';
import { succeed } from '../support/api-client.ts';
import { spawnCommand } from '../support/processes.ts';
import { refusal } from '../support/refusal.ts';
import { platform } from './platform.ts';

describe('importing', () => {
  const PATH = '/v1/admin/endpoints/import';
  const FILTER = '{"data.n": {"$ne": 12345678901234567891}}';
  let receiver;
  beforeAll(async () => {
    receiver = await platform.startReceiver();
  });

  const newName = () => `c${randomBytes(6).toString('hex')}`;
  const rowOf = (externalId, path, more = {}) => ({
    externalId,
    url: `${receiver.url}/${path}`,
    eventTypes: ['member.created'],
    secret: 'old',
    ...more,
  });
  const bring = (endpoints, dryRun) => succeed(platform.admin.post(PATH, { endpoints, dryRun }));
  const outcomes = ({ data }) =>
    data.map(({ outcome, error }) => (error ? `${error.code} ${error.field ?? ''}`.trim() : outcome));
  const organizationOf = async (externalId) =>
    (await platform.admin.all(`/v1/admin/organizations?externalId=${externalId}`))[0];
  const exported = async (externalId) =>
    platform.admin.all(`/v1/admin/endpoints/export?organizationId=${(await organizationOf(externalId)).id}`);
  /** Differs after any write to these tables, even one that was rolled back. */
  const written = () =>
    platform.sql(`select (select count(*) from audit_entries) as entries,
      (select sum(hashtext(xmin::text || ctid)) from organizations) as organizations,
      (select sum(hashtext(xmin::text || ctid)) from endpoints) as endpoints,
      (select sum(last_value) from pg_sequences where sequencename ~ '^(endpoints|tenants)_') as keys`);

  function run(args, input = '') {
    const env = { HOOKWRIGHT_URL: platform.url, HOOKWRIGHT_KEY: platform.admin.token };
    const { child, exited } = spawnCommand(['endpoints', ...args], env);
    child.stdin.end(input);
    return exited;
  }

  test("a spreadsheet's file comes in but for its bad rows, its secrets verify, and its export matches", async () => {
    const url = (path, login = '') => `${receiver.url.replace('//', `//${login}`)}/${path}`;
    const whsec = `whsec_${randomBytes(24).toString('base64')}`;
    const secrets = { custas: ' Å;"x" ', kustomer: '7', standard: whsec };
    const misplaced = 'b7f3c1d09a5e48f2b6c7';
    const csv = [
      '\uFEFFOur webhooks;;;;;;;',
      'External ID;Organization name;URL;Event types;Secret;Profile;Rate limit;Filter',
      `00123;=Åsa;${url('custas', 'anna:p%40ss%3Aw@')};member.created,member.updated;" Å;""x"" ";;0,5;${FILTER}`,
      ';;;;;;;',
      `00123;;${url('kustomer')};member.created;7;kustomer;;`,
      `00123;;${url('typo', 'bo:hunter2@')};member.craeted;never-shown;;;`,
      `00123;;${url('swapped')};${misplaced};member.created;;;`,
      `00123;;${url('standard')};member.created;${whsec};standard;;`,
    ].join('\r\n');

    const { code, stdout, stderr } = await run(['import', '-'], csv);
    expect(stdout).toBe('Endpoints created: 3. Organizations created: 1. Already there: 0. Refused: 2.');
    expect(stderr.trim().split('\n')).toEqual([
      'error: Line 6: The event type member.craeted is not in the catalog. Did you mean member.created?',
      "error: Line 7: Item 1 of eventTypes is not in the catalog. It isn't shown, as it may be a secret.",
    ]);
    expect(code).toBe(1);
    const organization = await organizationOf('00123');
    expect(organization).toMatchObject({ name: '=Åsa', plan: 'growth' });

    const event = { externalId: '00123', environment: 'live', type: 'member.created', data: {} };
    await succeed(platform.admin.post('/v1/events', event));
    await expect.poll(() => receiver.requests).toHaveLength(3);
    for (const [profile, secret] of Object.entries(secrets)) {
      const { body, headers } = receiver.requests.find(({ path }) => path === `/hook/${profile}`);
      expect(verify({ body, headers, secret, profile }).data).toEqual({});
      expect(headers.authorization).toBe(profile === 'custas' ? `Basic ${btoa('anna:p@ss:w')}` : undefined);
    }

    const file = (await run(['export', '--external-id', '00123'])).stdout;
    expect(file).toMatch(/^\uFEFFexternalId,organizationName,environment,.*\n'00123,'=Åsa,live,/);
    expect(file).toContain('12345678901234567891');
    for (const secret of ['secret', whsec, 'anna', btoa('anna:p@ss:w')]) expect(file).not.toContain(secret);
    const before = await written();
    const again = await succeed(
      platform.admin.post(PATH, `{"endpoints":[${readRows(file).map(({ text }) => text)}]}`),
    );
    expect(again.data).toEqual(Array(3).fill({ outcome: 'matched', id: expect.any(String), differsIn: [] }));
    expect(await written()).toEqual(before);
  });

  test('a dry run writes nothing and refuses what the real run does, and a second run changes nothing', async () => {
    const [fresh, allBad, full, starter] = Array.from({ length: 4 }, newName);
    await succeed(
      platform.admin.post('/v1/admin/organizations', { name: 'S', externalId: starter, plan: 'starter' }),
    );
    const cases = [
      [rowOf(fresh, 'a'), 'created'],
      [rowOf(fresh, 'a', { environment: 'test', organizationName: 'Fresh' }), 'created'],
      [rowOf(fresh, 'a'), 'matched'],
      [rowOf(fresh, 'a', { eventTypes: ['member.updated'] }), 'repeated_row'],
      [rowOf(fresh, 'twice', { id: 'one' }), 'created'],
      [rowOf(fresh, 'twice', { id: 'two', secret: 's'.repeat(1024) }), 'created'],
      [rowOf(fresh, 'moved', { id: 'one' }), 'repeated_row'],
      [rowOf(fresh, 'b', { secret: undefined }), 'invalid secret'],
      [rowOf(fresh, 'off', { isActive: false }), 'created'],
      [rowOf(fresh, 'off'), 'repeated_row'],
      [rowOf(fresh, 'c', { secret: 's'.repeat(1025) }), 'invalid secret'],
      [rowOf(fresh, 'd', { profile: 'standard', secret: 'no base64' }), 'invalid secret'],
      [rowOf(fresh, 'e', { url: receiver.url.replace('http', 'ftp') }), 'invalid url'],
      [rowOf(fresh, 'f', { filter: { a: { $what: 1 } } }), 'invalid filter'],
      [rowOf(fresh, 'g', { filter: { a: 'x'.repeat(2 ** 17) } }), 'too_large'],
      [rowOf(fresh, 'h', { enabled: true }), 'invalid enabled'],
      [rowOf(allBad, 'a', { eventTypes: ['no.such'] }), 'invalid eventTypes.0'],
      [rowOf(starter, 'a'), 'feature_not_in_plan'],
      [rowOf(undefined, 'a'), 'invalid externalId'],
      [rowOf(undefined, 'a', { tenantId: 'none' }), 'invalid tenantId'],
      ...Array.from({ length: 101 }, (_, n) => [
        rowOf(full, n),
        n < 100 ? 'created' : 'endpoint_limit_reached',
      ]),
    ];
    const [rows, expected] = [0, 1].map((side) => cases.map((pair) => pair[side]));
    const withoutIds = ({ data, ...rest }) => ({ ...rest, data: data.map(({ id, ...row }) => row) });

    const before = await written();
    const dry = await bring(rows, true);
    expect(outcomes(dry)).toEqual(expected);
    expect(dry.data.slice(0, 4)).toMatchObject([{}, {}, { repeats: 0 }, { repeats: 0 }]);
    expect(await written()).toEqual(before);

    const real = await bring(rows);
    expect(withoutIds(real)).toEqual(withoutIds(dry));
    expect(real.createdOrganizations).toEqual([fresh, full]);
    expect(await organizationOf(allBad)).toBeUndefined();
    expect([(await organizationOf(fresh)).name, (await organizationOf(full)).name]).toEqual(['Fresh', full]);

    const after = await written();
    expect(outcomes(await bring(rows))).toEqual(expected.map((one) => one.replace('created', 'matched')));
    expect(await written()).toEqual(after);

    const first = await succeed(platform.admin.get('/v1/admin/endpoints/export?limit=2'));
    const second = await succeed(
      platform.admin.get(`/v1/admin/endpoints/export?limit=2&cursor=${first.nextCursor}`),
    );
    expect([...first.data, ...second.data]).toEqual(
      (await succeed(platform.admin.get('/v1/admin/endpoints/export?limit=4'))).data,
    );
  });

  test('imports at once make no doubles, of endpoints or of organizations', async () => {
    const names = [newName(), newName()];
    const rows = names.flatMap((name) => [
      rowOf(name, 'a'),
      rowOf(name, 'b'),
      rowOf(name, 'a', { environment: 'test' }),
    ]);
    const answers = await Promise.all([rows, rows.toReversed(), rows].map((some) => bring(some)));
    expect(answers.flatMap(outcomes).sort()).toEqual([
      ...Array(6).fill('created'),
      ...Array(12).fill('matched'),
    ]);
    expect(answers.flatMap(({ createdOrganizations }) => createdOrganizations).sort()).toEqual(
      names.toSorted(),
    );
    for (const name of names) expect(await exported(name)).toHaveLength(3);
  });

  test('a match stays as it is, and says where the row differs', async () => {
    const name = newName();
    const headers = [{ name: 'X-Key', value: 'k' }];
    const [{ id }] = (await bring([rowOf(name, 'a', { headers })])).data;
    const before = await written();
    for (const [change, differsIn] of [
      [
        { url: `${receiver.url.replace('http', 'HTTP')}/a`, headers: [{ name: 'X-Key' }], secret: undefined },
        [],
      ],
      [{ id: 'given-later' }, ['id']],
      [{ id, url: receiver.url }, ['url']],
      [
        { secret: 'other', headers: [{ name: 'X-Key', value: 'j' }], paused: true },
        ['headers', 'paused', 'secret'],
      ],
      [{ eventTypes: ['no.such'], filter: {} }, ['eventTypes', 'filter']],
    ])
      expect((await bring([rowOf(name, 'a', change)])).data).toEqual([{ outcome: 'matched', id, differsIn }]);
    expect(await written()).toEqual(before);
  });

  test('an organization without an externalId is exported by its tenant, and a deleted endpoint not at all', async () => {
    const tenant = await platform.createTenant();
    const { id } = await tenant.addEndpoint(receiver, { retrySchedule: [] });
    await tenant.delete((await tenant.addEndpoint(receiver)).path);
    const rows = await platform.admin.all(
      `/v1/admin/endpoints/export?organizationId=${tenant.organization.id}`,
    );
    expect(rows).toMatchObject([
      { id, externalId: null, tenantId: tenant.id, environment: 'test', retrySchedule: [] },
    ]);
    const answer = await bring([...rows, { ...rows[0], environment: 'live' }]);
    expect(outcomes(answer)).toEqual(['matched', 'invalid environment']);
  });

  test('a file that names a tenant both ways has its repeat found, in a dry run too', async () => {
    const externalId = newName();
    const { tenants } = await succeed(
      platform.admin.post('/v1/admin/organizations', { name: 'Both', externalId }),
    );
    // Enough rows between the two to fill a call. With no secret, they are refused.
    const between = Array.from({ length: 130 }, () => rowOf(newName(), 'a', { secret: undefined }));
    const byTenant = rowOf(undefined, 'a', { tenantId: tenants.live, secret: 'other' });
    const file = [rowOf(externalId, 'a'), ...between, byTenant].map((row) => JSON.stringify(row)).join('\n');

    for (const options of [['--dry-run'], []]) {
      const { stdout, stderr } = await run(['import', '-', ...options], file);
      expect(stdout).toMatch(/Endpoints (to create|created): 1\./);
      expect(stderr).toContain(
        'Line 132 (see line 1): An earlier row is for the same endpoint, and differs in secret.',
      );
    }
  });

  test('names are looked up sixteen at a time', async () => {
    const db = await openDatabase(platform.settings.DATABASE_URL);
    onTestFinished(() => db.close());
    const settings = readSettings(platform.settings, 'api');
    const full = Promise.withResolvers();
    let [waiting, most] = [0, 0];
    async function checkUrl() {
      most = Math.max(most, ++waiting);
      if (waiting === 16) full.resolve();
      await full.promise.then(() => nextTurn());
      waiting--;
    }
    const keyring = new Keyring(settings.ENCRYPTION_KEY);
    const context = {
      db,
      settings,
      keyring,
      catalog: new Catalog(db),
      egress: { checkUrl },
      actor: { kind: 'admin' },
    };
    const rows = Array.from({ length: 40 }, () => JSON.stringify(rowOf(newName(), 'a')));
    expect(outcomes(await importEndpoints(context, rows, { dryRun: true }))).toEqual(
      Array(40).fill('created'),
    );
    expect(most).toBe(16);
  });

  test('only the admin token may bring a short, a long or a kustomer secret', async () => {
    const tenant = await platform.createTenant();
    const admin = platform.client(platform.admin.token, { 'x-tenant-id': tenant.id });
    for (const [secret, profile] of [['x'], [`${'å'.repeat(1023)}\n`], ['t'.repeat(32), 'kustomer']]) {
      const body = { url: receiver.url, eventTypes: ['member.created'], secret, profile };
      expect(await refusal(tenant.post('/v1/webhook-endpoints', body))).toBe('422 invalid secret');
      const made = await succeed(admin.post('/v1/webhook-endpoints', body));
      const rotate = (client, secret) =>
        client.patch(`/v1/webhook-endpoints/${made.id}`, { rotateSecret: true, secret });
      expect(await refusal(rotate(tenant, secret))).toBe('422 invalid secret');
      expect(await refusal(rotate(admin, ''))).toBe('422 invalid secret');
      expect([made.secret, (await succeed(rotate(admin, secret))).secret]).toEqual([secret, secret]);
    }
  });
});
