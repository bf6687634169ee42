import { randomUUID } from 'node:crypto';
import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Publisher } from '../../src/engine/engine.ts';
import { readIdempotencyKey } from '../../src/events/idempotency-key.ts';
import { answerCheaply } from '../../src/filters/event-filter.ts';
import { Metrics } from '../../src/logging/metrics.ts';
import { purge } from '../../src/retention/purge.ts';
import { costlyFilter, longList, questionOf } from '../filters/costly-cases.ts';
import { openTenants } from '../plans/skewed-data.ts';

const DAY_MS = 86_400_000;
const metrics = new Metrics();
let lab = null;
/** Each stands for an API process. */
let publishers = [];

const publisherWith = (costlyFilters) => new Publisher({ db: lab.db, metrics, enqueue() {}, costlyFilters });

beforeAll(async () => {
  lab = await openTenants();
  await lab.db.sql(`update endpoints set event_types = '{wanted}'`);
  publishers = [publisherWith(), publisherWith()];
});
afterAll(() => lab.close());

const event = ({ id, data = {}, ...fields } = {}) => ({
  ...{ tenantKey: 1, sourceKey: 0, type: 'common', occurredAt: new Date(), changes: null, client: null },
  ...{ id: id ?? randomUUID(), mayRepeat: id !== undefined, data: JSON.stringify(data), ...fields },
});

/** Resolves to the receipts, or to the refusal's code. */
const publish = (idempotencyKey, events, publisher = publishers[0]) =>
  publisher
    .publishAll(events.map(event), (refusal) => refusal, { idempotencyKey })
    .catch((error) => (error.kind ? error.code : Promise.reject(error)));

const asRepeats = (receipts) => receipts.map(({ id }) => ({ id, deliveries: 0, duplicate: true }));
const countOf = async (table) => (await lab.db.sql(`select count(*)::integer from ${table}`))[0].count;

async function expire(receipts) {
  const ids = receipts.map(({ id }) => id);
  await lab.db.sql(`update events set received_at = now() - interval '2 days' where id = any($1)`, [ids]);
  await purge(lab.db, DAY_MS);
}

test('of calls that race with one key, in one commit or in two processes, one publishes', async () => {
  const calls = fc.array(fc.record({ process: fc.nat(1), n: fc.nat(1) }), { minLength: 2, maxLength: 12 });
  const property = fc.asyncProperty(calls, async (racing) => {
    const [key, before] = [randomUUID(), await countOf('events')];
    const answers = await Promise.all(
      racing.map(({ process, n }) => publish(key, [{ data: { n } }, { tenantKey: 2 }], publishers[process])),
    );
    const winner = answers.findIndex((receipts) => receipts[0].duplicate === false);
    expect(answers).toEqual(
      racing.map(({ n }, index) => {
        if (index === winner) return answers[winner];
        return n === racing[winner].n ? asRepeats(answers[winner]) : 'idempotency_key_reused';
      }),
    );
    expect(await countOf('events')).toBe(before + 2);
  });
  await fc.assert(property, { seed: 13, numRuns: 15 });
});

test('calls with one key whose filters are costly publish once, however many they are', async () => {
  const filter = JSON.stringify(costlyFilter());
  await lab.db.sql(`update endpoints set event_types = '{costly}', filter = $1 where key = 10`, [filter]);
  expect(answerCheaply(questionOf(longList(1), costlyFilter()))).toBeUndefined();
  const publisher = publisherWith({ answer: async (_, questions) => questions.map(() => [null]) });
  const costly = { tenantKey: 3, type: 'costly', data: longList(1) };
  const answers = await Promise.all(Array.from({ length: 9 }, () => publish('costly', [costly], publisher)));
  expect(new Set(answers.map(([{ id }]) => id)).size).toBe(1);
  expect(answers.flat().filter(({ duplicate }) => !duplicate)).toMatchObject([{ deliveries: 1 }]);
});

test('a call that is refused, or whose commit fails, leaves its key free', async () => {
  await publish(undefined, [{ id: 'taken' }]);
  const together = [publish('refused', [{}, { id: 'taken', data: { n: 1 } }]), publish('refused', [{}])];
  expect(await Promise.all(together)).toMatchObject(['event_id_reused', [{ duplicate: false }]]);

  // Deliveries are written after the key.
  await lab.db.sql('alter table open_deliveries add constraint broken check (false) not valid');
  await expect(publish('failed', [{ type: 'wanted' }])).rejects.toThrow('broken');
  await lab.db.sql('alter table open_deliveries drop constraint broken');
  expect(await publish('failed', [{ type: 'wanted' }])).toMatchObject([{ deliveries: 8, duplicate: false }]);
});

test('a key is used by a call that only repeats ids', async () => {
  const first = await publish(undefined, [{ id: 'old', client: '"app"' }]);
  for (let call = 0; call < 2; call++)
    expect(await publish('later', [{ id: 'old' }])).toEqual(asRepeats(first));
  expect(await publish('later', [{ id: 'new' }])).toBe('idempotency_key_reused');
});

test('a key lasts as long as the last of its events', async () => {
  const events = [{ data: { n: 1 } }, { id: 'own' }, { data: { n: 3 } }];
  const first = await publish('kept', events);
  for (const gone of [first[2], first[0]]) {
    await expire([gone]);
    const before = await countOf('events');
    expect(await publish('kept', events)).toEqual(asRepeats(first));
    expect(await countOf('events')).toBe(before);
  }
  const keys = await countOf('idempotency_keys');
  await expire([first[1]]);
  expect(await countOf('idempotency_keys')).toBe(keys - 1);
  expect(await publish('kept', [{}])).toMatchObject([{ duplicate: false }]);
});

test("a deleted organization's keys go with its events", async () => {
  await publish('deleted', [{ tenantKey: 2 }, { tenantKey: 1 }]);
  await lab.db.sql(`delete from organizations where name = '2'`);
  await purge(lab.db, DAY_MS);
  expect(await countOf('idempotency_keys where tenant_key = 2')).toBe(0);
  expect(await publish('deleted', [{ tenantKey: 1 }])).toMatchObject([{ duplicate: true }]);
});

test('the header may be quoted or doubled, and is refused if it is unclear', () => {
  for (const header of ['order 1/a', '"order 1/a"', 'order 1/a, "order 1/a"'])
    expect(readIdempotencyKey(header)).toBe('order 1/a');
  expect(readIdempotencyKey('k'.repeat(255))).toHaveLength(255);
  for (const [header, cause] of [
    ['', 'empty'],
    ['""', 'empty'],
    ['a, b', 'more than once'],
    ['a,b', 'no comma'],
    ['"a', 'or quote'],
    ['å', 'ASCII'],
    ['k'.repeat(256), '255'],
  ]) {
    expect(() => readIdempotencyKey(header)).toThrow(cause);
  }
});
