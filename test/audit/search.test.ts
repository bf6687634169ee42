import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  adminAuditQuery,
  listAdminAuditLog,
  MAX_PAGE_BYTES,
  MOST_LOOKED_AT,
} from '../../src/audit/find-entries.ts';
import { purgeAuditEntries } from '../../src/audit/purge-entries.ts';
import { readsOf } from '../plans/reads.ts';
import { openTenants, START } from '../plans/skewed-data.ts';

const COUNT = 11_000;
const at = (n) => new Date(START + n * 1000).toISOString();
let lab;
let organizationIds;

// Tenant 2 has the oldest ten. The rest are tenant 1's, two at each instant, and few of those differ.
beforeAll(async () => {
  lab = await openTenants();
  await lab.db.sql(`
    delete from audit_entries;
    insert into audit_entries (id, at, organization_id, environment, tenant_key, actor_kind, actor_id, actor_name,
      action, target_id, target_name, changes)
    select gen_random_uuid(), '${at(0)}'::timestamptz + n / 2 * interval '2 s', organization_id, 'live', key,
      case when n % 5000 = 0 then 'portal' else 'key' end, 'id' || (n = 20), 'name' || (n = 21),
      case when n = 22 then 'source.delete' else 'endpoint.update' end, 'target' || (n = 23), n, '{}'
    from generate_series(1, ${COUNT}) n join tenants on key = case when n <= 10 then 2 else 1 end`);
  organizationIds = (await lab.db.sql('select organization_id as id from tenants order by key')).map(
    ({ id }) => id,
  );
});
afterAll(() => lab?.close());

const list = (db, { tenantKey, ...query }) =>
  listAdminAuditLog(db, { ...adminAuditQuery.parse(query), tenantKey });

/** The numbers of all that is found, and the most rows that a page read. */
async function search(query, mostPages = Infinity) {
  const result = { numbers: [], pages: 0, rows: 0 };
  for (let cursor; cursor !== null && result.pages < mostPages; result.pages++) {
    const { rows } = await readsOf(lab.db, async (tx, measure) => {
      const page = await measure(() => list(tx, { ...query, cursor }));
      result.numbers.push(...page.data.map(({ target }) => Number(target.name)));
      cursor = page.nextCursor;
    });
    result.rows = Math.max(result.rows, rows);
  }
  return { ...result, numbers: result.numbers.toSorted((a, b) => a - b) };
}

const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

test.each([
  [{ tenantKey: 2 }, range(1, 10)],
  [{ tenantKey: 2, targetId: 'targetfalse', actorName: 'namefalse' }, range(1, 10)],
  [{ tenantKey: 2, action: 'source.delete' }, []],
  [{ tenantKey: 1, targetId: 'targettrue' }, [23]],
  [{ tenantKey: 1, action: 'source.delete' }, [22]],
  [{ targetId: 'targettrue' }, [23]],
  [{ action: 'source.delete' }, [22]],
  [{ actorId: 'idtrue' }, [20]],
  [{ actorName: 'nametrue' }, [21]],
  [{ since: at(COUNT - 2) }, range(COUNT - 2, COUNT)],
  [{ until: at(12), tenantKey: 1 }, [11, 12, 13]],
  [{ since: at(6000), until: at(6008), limit: 3 }, range(6000, 6009)],
])('%j reads little more than it finds', async (query, numbers) => {
  const found = await search(query);
  expect(found.numbers).toEqual(numbers);
  expect(found.rows).toBeLessThan(200);
});

test('an organization is found behind the entries of others, and a first page reads only its own', async () => {
  const [own, first] = [await search({ organizationId: organizationIds[1] }), await search({}, 1)];
  expect([own.numbers, first.numbers.length]).toEqual([range(1, 10), 50]);
  expect(Math.max(own.rows, first.rows)).toBeLessThan(500);
});

test.each([
  [{ actorKind: 'portal' }, [5000, 10_000]],
  [{ tenantKey: 1, targetType: 'source' }, [22]],
  [{ environment: 'test' }, []],
])('%j has no index, and finds all in pages of bounded work', async (query, numbers) => {
  const found = await search(query);
  expect(found).toMatchObject({ numbers, pages: 3 });
  expect(found.rows).toBeLessThan(2.1 * MOST_LOOKED_AT);
});

test('a UUID is found in any letter case, and any other id only as it is', async () => {
  const id = randomUUID();
  const name = (number, given) =>
    lab.db.sql('update audit_entries set target_id = $2, actor_id = $2 where target_name = $1', [
      number,
      given,
    ]);
  await name(30, id);
  await name(31, 'Order.Paid');
  for (const filter of ['targetId', 'actorId']) {
    expect((await search({ [filter]: id.toUpperCase() })).numbers).toEqual([30]);
    expect((await search({ [filter]: 'Order.Paid' })).numbers).toEqual([31]);
  }
});

test('a page of large entries ends at its size', async () => {
  await lab.db.sql(`update audit_entries set changes = json_build_object('a', repeat('a', 200000))
    where tenant_key = 2`);
  const { data } = await list(lab.db, { tenantKey: 2 });
  expect(JSON.stringify(data).length).toBeLessThan(MAX_PAGE_BYTES);
  expect(await search({ tenantKey: 2 })).toMatchObject({ numbers: range(1, 10), pages: 2 });
});

test('retention reads next to nothing, until entries are a year old or have no organization', async () => {
  const { db } = lab;
  const { rows } = await readsOf(db, (tx, measure) => measure(() => purgeAuditEntries(tx)));
  expect(rows).toBeLessThan(50);

  const age = (number, days) =>
    db.sql(`update audit_entries set at = now() - $2 * interval '1 day' where target_name = $1`, [
      number,
      days,
    ]);
  await age(1, 367);
  await age(2, 364);
  await db.sql(`update audit_entries set organization_id = null where target_name = '11'`);
  await db.sql(`update audit_entries set organization_id = $1 where target_name = '3'`, [randomUUID()]);
  await db.sql('delete from organizations where id = $1', [organizationIds[0]]);
  await purgeAuditEntries(db);
  const left = await db.sql('select target_name::integer as n from audit_entries order by 1');
  expect(left.map(({ n }) => n)).toEqual([2, ...range(4, 11)]);
});
