import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { eventQuery, listEvents } from '../../src/events/find-events.ts';
import { DELIVERY_STATUSES } from '../../src/log/delivery-entities.ts';
import { deliveryQuery, listDeliveries } from '../../src/log/find-deliveries.ts';
import { readsOf } from './reads.ts';
import { addHistory, HUGE, openTenants, SMALL, SOURCE_ID, START } from './skewed-data.ts';

const COUNT = 9000;
const SPAN_MS = 60_000;
/** These follow the others, 10 ms apart. */
const THIN = 5000;
const roll = (salt, sides) => `abs(hashtext('${salt}' || n) % ${sides})`;
const pick = (salt, ...choices) => `(array[${choices}])[1 + ${roll(salt, choices.length)}]`;

let lab = null;
let deliveries = [];
let events = [];

// Large enough that pending deliveries, replays and a subject are each too many to fetch and sort.
beforeAll(async () => {
  lab = await openTenants();
  await addHistory(lab.db, 1, COUNT, {
    time: `n * ${SPAN_MS} / ${COUNT} / 20 * 20`,
    delay: pick('delay', 0, 0, 0, 3, 999, 1000, 1001, 2500, 30_000, -1000, -1001, -9000),
    endpoint: pick('endpoint', 1, 1, 1, 1, 1, 1, 1, 2, 9),
    type: pick('type', `'a'`, `'a'`, `'a'`, `'b'`),
    status: pick('status', `'pending'`, `'pending'`, `'pending'`, `'failed'`, `'delivered'`, `'abandoned'`),
    stage: `case when ${roll('status', 6)} = 4 then null when ${roll('lease', 10)} = 0 then 'leased'
      else ${pick('status', `'parked'`, `'blocked'`, `'delayed'`, `'delayed'`, 'null', 'null')} end`,
    subjects: pick('subjects', `'{x}'`, `'{x}'`, `'{x}'`, `'{x,y}'`, 'null', 'null'),
    source: `case when tenant_key = 1 then ${roll('source', 2)} else 0 end`,
    replayed: `${roll('replayed', 2)} = 0`,
  });
  // Successes that are too far apart to be found in the log alone, some of them replayed, some on a deleted endpoint.
  await addHistory(lab.db, COUNT + 1, COUNT + THIN, {
    time: `${SPAN_MS} + (n - ${COUNT}) * 10 / 20 * 20`,
    delay: pick('delay', 0, 0, 0, 3, 2500, 9000, 9000, -9000),
    endpoint: pick('endpoint', 1, 1, 1, 1, 1, 2, 2, 3, 4, 5, 9),
    type: pick('type', `'a'`, `'a'`, `'a'`, `'b'`),
    status: `case when ${roll('status', 120)} = 0 then 'delivered' else 'abandoned' end`,
    earlierSuccesses: `case when ${roll('earlier', 8)} = 0 then 1 + ${roll('times', 3)} else 0 end`,
    replayed: `${roll('earlier', 8)} = 0`,
  });
  await lab.db.sql('update endpoints set deleted_at = now() where key = 2');
  await lab.db.sql(`update events set data = '{"note":"A Needle"}' where abs(hashtext(id) % 40) = 0`);
  const ms = (column) => `round(date_part('epoch', ${column}) * 1000)`;
  deliveries = await lab.db.sql(`
    select d.id, d.tenant_key as tenant, d.endpoint_key::text as "endpointId", e.id as "eventId", type as "eventType",
      case when lease is null then status else 'delivering' end as status,
      ${ms('e.received_at')} as time, ${ms('replayed_at')} as replayed, ${ms('created_at')} as made,
      lower(e.id || data) as text
    from deliveries d join events e on key = event_key left join open_deliveries on delivery_id = d.id order by d.id desc`);
  events = await lab.db.sql(`
    select id, tenant_key as tenant, type, subjects, case source_key when 1 then '${SOURCE_ID}' end as "sourceId",
      ${ms('received_at')} as time, ${ms('received_at')} as made, lower(id || data) as text
    from events order by received_at desc, key desc`);
});
afterAll(() => lab.close());

const maybe = (arbitrary, oneIn = 2) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: oneIn - 1 }, { arbitrary, weight: 1 });
const tenants = fc.constantFrom(HUGE, HUGE, HUGE, SMALL);
const times = fc.integer({ min: -100, max: SPAN_MS / 20 + 100 }).map((step) => new Date(START + step * 20));
const inRange = ({ time }, { since, until }) =>
  time >= (since ?? 0) && time <= (until ?? Number.POSITIVE_INFINITY);
const sameIn = (row, query, names) =>
  names.every((name) => query[name] === undefined || query[name] === row[name]);

/** Reads three pages, and compares them with the start of `expected`. */
async function expectPages(list, schema, tenant, query, expected) {
  let { cursor } = query;
  for (let start = 0; start < 3 * query.limit; start += query.limit) {
    const { data, nextCursor } = await list(lab.db, tenant, { ...query, cursor });
    expect(data.map(({ id }) => id)).toEqual(expected.slice(start, start + query.limit).map(({ id }) => id));
    expect(nextCursor !== null).toBe(expected.length > start + query.limit);
    if (!nextCursor) return;
    cursor = schema.shape.cursor.parse(nextCursor);
  }
}

const deliveryFilters = {
  endpointId: maybe(fc.constantFrom('1', '1', '2', '9', 'none')),
  status: maybe(fc.constantFrom('pending', ...DELIVERY_STATUSES)),
  eventId: maybe(
    fc.nat(COUNT).map((n) => `evt${n}`),
    12,
  ),
  eventType: maybe(fc.constantFrom('a', 'b', 'a', 'none'), 3),
  since: maybe(times),
  until: maybe(times),
  replayedSince: maybe(times, 5),
  cursor: maybe(fc.nat(COUNT - 1).map((n) => deliveries[n].id)),
  limit: fc.integer({ min: 1, max: 60 }),
};
const deliveriesFor = (tenant, query) =>
  deliveries.filter(
    (row) =>
      row.tenant === tenant.key &&
      sameIn(row, query, ['endpointId', 'status', 'eventId', 'eventType']) &&
      inRange(row, query) &&
      row.replayed >= (query.replayedSince ?? 0) &&
      (!query.cursor || row.id < query.cursor),
  );

test('the delivery log gives what a plain filter gives', async () => {
  const property = fc.asyncProperty(tenants, fc.record(deliveryFilters), (tenant, query) =>
    expectPages(listDeliveries, deliveryQuery, tenant, query, deliveriesFor(tenant, query)),
  );
  await fc.assert(property, { seed: 5, numRuns: 200 });
});

test('successes are all found, however few there are among the rest', async () => {
  const moments = fc.integer({ min: -200, max: THIN }).map((step) => new Date(START + SPAN_MS + step * 10));
  const queries = fc.record({
    status: fc.constant('delivered'),
    endpointId: maybe(fc.constantFrom('1', '1', '2'), 3),
    eventType: maybe(fc.constantFrom('a', 'b'), 3),
    since: maybe(moments, 3),
    until: maybe(moments, 3),
    cursor: maybe(fc.nat(THIN).map((n) => deliveries[n].id)),
    limit: fc.integer({ min: 1, max: 60 }),
  });
  const property = fc.asyncProperty(queries, (query) => {
    const expected = deliveries.filter(
      (row) =>
        row.tenant === HUGE.key &&
        sameIn(row, query, ['endpointId', 'status', 'eventType']) &&
        inRange(row, query) &&
        (!query.cursor || row.id < query.cursor),
    );
    return expectPages(listDeliveries, deliveryQuery, HUGE, query, expected);
  });
  await fc.assert(property, { seed: 5, numRuns: 80 });
});

test('a stretch of time has all its deliveries, however long before or after their events they were made', async () => {
  const property = fc.asyncProperty(times, maybe(fc.constant('pending')), (since, status) => {
    const query = { since, until: new Date(since.getTime() + 300), status, limit: 20 };
    const expected = deliveries.filter(
      (row) => row.tenant === HUGE.key && inRange(row, query) && sameIn(row, query, ['status']),
    );
    return expectPages(listDeliveries, deliveryQuery, HUGE, query, expected);
  });
  await fc.assert(property, { seed: 5, numRuns: 20 });
});

const eventFilters = {
  type: maybe(fc.constantFrom('a', 'b', 'a', 'none')),
  subject: maybe(fc.constantFrom('x', 'y', 'none')),
  sourceId: maybe(fc.constant(SOURCE_ID), 3),
  since: maybe(times),
  until: maybe(times),
  limit: fc.integer({ min: 1, max: 60 }),
};
const eventsFor = (tenant, query) =>
  events.filter(
    (row) =>
      row.tenant === tenant.key &&
      sameIn(row, query, ['type', 'sourceId']) &&
      inRange(row, query) &&
      (!query.subject || row.subjects?.includes(query.subject)),
  );

test('the list of events gives what a plain filter gives', async () => {
  const property = fc.asyncProperty(tenants, fc.record(eventFilters), (tenant, query) =>
    expectPages(listEvents, eventQuery, tenant, query, eventsFor(tenant, query)),
  );
  await fc.assert(property, { seed: 5, numRuns: 100 });
});

const AMPLE = { rows: 1e6, bytes: 1e9, ms: 60_000 };

describe.each([
  [
    'deliveries',
    listDeliveries,
    deliveryQuery,
    deliveryFilters,
    deliveriesFor,
    { status: 'delivered', eventType: 'b' },
  ],
  ['events', listEvents, eventQuery, eventFilters, eventsFor, { sourceId: SOURCE_ID, type: 'b' }],
])('a search of %s', (_, list, schema, filters, rowsFor, narrow) => {
  test('skips and repeats nothing, wherever its budget ends a page, and says how far it has come', async () => {
    const queries = fc.record({
      ...filters,
      q: fc.constantFrom('NEEDLE', 'needle', 'Evt', 'evt12', 'absent'),
    });
    const budgets = fc.oneof(
      fc.record({ rows: fc.integer({ min: 1, max: 900 }) }),
      fc.record({ bytes: fc.integer({ min: 1, max: 3000 }) }),
      fc.record({ ms: fc.constant(0) }),
    );
    const property = fc.asyncProperty(tenants, queries, budgets, async (tenant, query, budget) => {
      const expected = rowsFor(tenant, query).filter(({ text }) => text.includes(query.q.toLowerCase()));
      let { cursor } = query;
      for (let pages = 0; pages < 3; pages++) {
        const page = await list(lab.db, tenant, { ...query, cursor }, { ...AMPLE, ...budget });
        const due = expected.splice(0, page.nextCursor ? page.data.length : Infinity);
        expect(page.data.map(({ id }) => id)).toEqual(due.map(({ id }) => id));
        expect(page.data.length).toBeLessThanOrEqual(query.limit);
        if (!page.nextCursor) return;
        expect(expected[0]?.made ?? 0).toBeLessThanOrEqual(page.searchedBackTo.getTime());
        expect(due.at(-1)?.made ?? Infinity).toBeGreaterThanOrEqual(page.searchedBackTo.getTime());
        const next = schema.shape.cursor.parse(page.nextCursor);
        expect(next).not.toEqual(cursor);
        cursor = next;
      }
    });
    await fc.assert(property, { seed: 5, numRuns: 40 });
  });

  test('reads through empty pages to the oldest match', async () => {
    const query = { q: 'evt77', limit: 200, since: new Date(START + 400), until: new Date(START + 12_000) };
    const pages = [];
    do {
      const cursor = schema.shape.cursor.parse(pages.at(-1)?.nextCursor);
      pages.push(await list(lab.db, HUGE, { ...query, cursor }, { ...AMPLE, rows: 600 }));
    } while (pages.at(-1).nextCursor);
    const expected = rowsFor(HUGE, query).filter(({ text }) => text.includes('evt77'));
    expect(pages.flatMap(({ data }) => data.map(({ id }) => id))).toEqual(expected.map(({ id }) => id));
    expect([pages[0].data.length, expected.length > 0]).toEqual([0, true]);
  });

  test.each([
    ['rows', { rows: 500 }, {}, 1600],
    ['rows, which count though another filter rules them out', { rows: 500 }, narrow, 6000],
    ['bytes', { bytes: 200 }, {}, 800],
    ['time', { ms: 0 }, {}, 800],
  ])('stops at its budget of %s', async (_, budget, others, most) => {
    const query = { q: 'absent', limit: 50, ...others };
    const { rows, where } = await readsOf(lab.db, async (tx, measure) => {
      const page = await measure(() => list(tx, HUGE, query, { ...AMPLE, ...budget }));
      expect(page).toEqual({ data: [], nextCursor: expect.any(String), searchedBackTo: expect.any(Date) });
    });
    expect(rows, where).toBeLessThanOrEqual(most);
  });
});

test('a listed delivery has the time that since and until go by, however much later it was queued', async () => {
  const { id, time } = deliveries.find((row) => row.tenant === HUGE.key && row.made - row.time === 30_000);
  const moment = new Date(time);
  const { data } = await listDeliveries(lab.db, HUGE, { since: moment, until: moment, limit: 200 });
  expect(data.find((row) => row.id === id)).toMatchObject({
    receivedAt: moment,
    createdAt: new Date(time + 30_000),
  });
});
