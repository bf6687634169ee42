import { describe, expect, test } from 'vitest';
import { listEndpointsInState } from '../../src/endpoints/all-endpoints.ts';
import { markDeleted } from '../../src/endpoints/delete-endpoint.ts';
import { readOverview } from '../../src/endpoints/overview.ts';
import { recoverFromOutage } from '../../src/endpoints/recover-outage.ts';
import {
  changeGate,
  inTransaction,
  probingOf,
  startOutageRecovery,
  tallyEndpoints,
} from '../../src/engine/engine.ts';
import { MOST_COUNTED } from '../../src/engine/shared/thresholds.ts';
import { withReleaseNames } from '../../src/installation/release.ts';
import { ENDPOINTS } from '../plans/skewed-data.ts';
import { ascending, at, useBacklogLab } from './backlog-lab.ts';

const { busy, rare, parked, small, idle } = ENDPOINTS;
const lab = useBacklogLab();
const OUTAGE = { since: at(10), until: at(19.5) };
const NOTHING = { endpoints: 0, events: 0 };

const recover = (asked) => recoverFromOutage(lab.context, { ...OUTAGE, ...asked });
const setGate = (endpoint, assignments) =>
  lab.db.sql(`update gates set ${assignments} where endpoint_key = ${endpoint}`);
const isOn = (endpoint) => lab.db.value('(select active from gates where endpoint_key = $1)', [endpoint]);
const byOwner = (endpoint) => changeGate(lab.context, endpoint, { active: false });

async function switchOff(endpoint, n, by = 'failures') {
  await lab.db.sql(withReleaseNames(`select switch_off($1, 'Why.', $2)`), [endpoint, by]);
  await lab.db.sql('update gates set disabled_at = $2 where endpoint_key = $1', [endpoint, at(n)]);
}

/** It is owed evt10 and evt20, and evt11 waits for a retry. */
async function failInOutage(endpoint) {
  await lab.add(endpoint, ['exhausted', 'retrying'], 10);
  await switchOff(endpoint, 12);
  await lab.add(endpoint, ['missed'], 20);
}

describe('a recovery from an outage', () => {
  test('sends what has been owed since, once, and its dry run says so and writes nothing', async () => {
    await lab.add(busy, ['exhausted', 'missed'], 1);
    await lab.add(
      busy,
      ['retrying', 'exhausted', 'givenUp', 'ping', 'exhaustedAndSent', 'delivered', 'erased'],
      9,
    );
    await lab.add(busy, ['exhausted'], 3);
    await lab.db.sql('update deliveries set abandoned_at = $1 where received_at = $2', [at(15), at(3)]);
    await switchOff(busy, 16);
    await lab.add(busy, ['missed', 'missed'], 19);
    const expected = { endpoints: 1, events: 4, organizations: 1, switchedOn: 1, retries: 1 };

    const planned = await inTransaction(lab.context, async (tx) => {
      await tx.db.sql('set transaction read only');
      return recoverFromOutage(tx, { ...OUTAGE, dryRun: true });
    });
    expect(planned).toEqual(expected);
    expect(await recover()).toEqual(expected);
    expect(await isOn(busy)).toBe(true);
    expect(await recover()).toMatchObject(NOTHING);
    expect(ascending(await lab.drain())).toEqual([3, 9, 10, 13, 19, 20]);
    expect(await recover()).toMatchObject(NOTHING);
  });

  test.for([
    ['its owner switched off afterwards', () => byOwner(busy)],
    ['a 410 switched off afterwards', () => switchOff(busy, 13, 'gone')],
    ['is deleted', () => markDeleted(lab.context, [busy])],
  ])('leaves an endpoint that %s, even between the decision and its step', async ([, happen]) => {
    await failInOutage(busy);
    expect(await inTransaction(lab.context, (tx) => startOutageRecovery(tx, OUTAGE))).toHaveLength(1);
    await happen();
    expect(await lab.drain()).toEqual([]);
    expect(await recover()).toMatchObject(NOTHING);
    expect(await isOn(busy)).toBe(false);
  });

  test('leaves an endpoint that failed only before, only later, or only at probes and pings', async () => {
    await lab.add(busy, ['exhausted'], 9);
    await lab.add(rare, ['exhausted'], 20);
    await lab.add(parked, ['exhausted', 'ping'], 10);
    await lab.db.sql('update attempts set probe = true where started_at = $1', [at(10, parked)]);
    for (const [endpoint, n] of [
      [busy, 9],
      [rare, 20],
      [parked, 1],
    ])
      await switchOff(endpoint, n);
    await lab.add(busy, ['missed'], 12);
    expect(await recover()).toMatchObject(NOTHING);
  });

  test('takes one that is on again, and one that went off only after the outage', async () => {
    await lab.add(busy, ['exhausted', 'missed', 'delivered'], 10);
    await lab.add(rare, ['retrying'], 13);
    await lab.add(parked, ['exhausted'], 19);
    await switchOff(parked, 30);
    expect(await recover()).toMatchObject({ endpoints: 3, events: 3, switchedOn: 1, retries: 1 });
    expect(ascending(await lab.drain())).toEqual([10, 11, 13, 19]);
  });

  test.for([
    ['paused', 'true', 'false'],
    ['suspended', 'true', 'false'],
    ['held_until', `now() + interval '1 h'`, 'null'],
  ])(
    'switches on an endpoint with %s set, whose deliveries go on waiting for that',
    async ([column, set, cleared]) => {
      await failInOutage(busy);
      await setGate(busy, `${column} = ${set}`);
      expect(await recover()).toMatchObject({ endpoints: 1, events: 2 });
      expect(await lab.drain()).toEqual([]);
      expect(await recover()).toMatchObject(NOTHING);
      await setGate(busy, `${column} = ${cleared}`);
      expect(ascending(await lab.drain())).toEqual([10, 11, 20]);
    },
  );

  test('needs nothing of its caller after the commit, and takes what is missed until the step', async () => {
    await failInOutage(busy);
    await inTransaction(lab.context, (tx) => startOutageRecovery(tx, OUTAGE));
    await lab.add(busy, ['missed'], 21);
    await lab.db.sql('update missed_events set noted_at = now()');
    expect(await recover()).toMatchObject(NOTHING);
    expect(ascending(await lab.drain())).toEqual([10, 11, 20, 21]);
  });

  test("lets an owner's abandoning finish first", async () => {
    await lab.add(busy, ['exhausted', 'pending'], 10);
    await switchOff(busy, 12);
    await lab.startTask(busy, { kind: 'abandon' });
    await recover();
    expect(await lab.claimNext()).toEqual([]);
    expect(await lab.drain()).toEqual([10]);
  });

  test('is made by one of two calls at once, and waits for no tenant that is locked', async () => {
    await failInOutage(busy);
    await failInOutage(small);
    await lab.db.transaction(async (tx) => {
      await tx.sql('select from tenants where key = 1 for no key update');
      expect(ascending((await Promise.all([recover(), recover()])).map(({ events }) => events))).toEqual([
        0, 4,
      ]);
      expect([await isOn(busy), await isOn(small)]).toEqual([false, true]);
    });
    expect(ascending(await lab.drain())).toEqual([10, 10, 11, 11, 20, 20]);
  });

  test('can keep to one organization, which must exist', async () => {
    await failInOutage(busy);
    await failInOutage(small);
    const organizationId = await lab.db.value('(select organization_id from tenants where key = 2)', []);
    expect(await recover({ organizationId })).toMatchObject({ endpoints: 1, events: 2 });
    expect([await isOn(busy), await isOn(small)]).toEqual([false, true]);
    await expect(recover({ organizationId: crypto.randomUUID() })).rejects.toMatchObject({
      kind: 'not_found',
    });
  });
});

test("the operator's lists and totals agree on what is off, failing, paused and owed", async () => {
  await lab.add(rare, ['givenUp', 'ping', 'erased', 'exhaustedAndSent'], 1);
  await changeGate(lab.context, rare, { paused: true });
  await lab.add(parked, ['delivered', 'exhausted', 'retrying'], 5);
  await setGate(parked, 'failures = 2');
  await failInOutage(busy);
  await lab.add(small, ['missed'], 30);
  await switchOff(small, 500);
  await switchOff(2, 5000);
  await byOwner(3);
  await failInOutage(idle);
  await markDeleted(lab.context, [idle]);
  await lab.runTasks();

  const list = (state, page) => listEndpointsInState(lab.db, { state, limit: 50, ...page });
  expect((await list('off')).data).toMatchObject([
    { id: '9', organizationName: '2', environment: 'live', url: 'https://example.com', since: at(500) },
    { id: '3', disabledBy: 'owner' },
    { id: '2' },
    { id: '1', disabledBy: 'failures', missedEvents: 1, exhaustedEvents: 1, waitingDeliveries: 1 },
  ]);
  expect((await list('failing')).data).toMatchObject([{ id: '6', since: at(6, parked) }]);
  expect((await list('paused')).data).toMatchObject([
    { id: '5', since: expect.any(Date), exhaustedEvents: 0 },
  ]);
  expect(await list('owed', { limit: 2 })).toMatchObject({
    data: [
      { id: '9', since: at(30) },
      { id: '6', since: at(6, parked), isActive: true },
    ],
    nextCursor: btoa('6').replaceAll('=', ''),
  });
  expect(await list('owed', { cursor: 6 })).toMatchObject({
    data: [{ id: '1', since: at(10, busy) }],
    nextCursor: null,
  });
  expect(await readOverview(lab.db)).toMatchObject({
    endpoints: { off: 4, failing: 1, paused: 1, owed: 3 },
    organizations: 2,
    owedEvents: 4,
    waitingDeliveries: 3,
    cappedCounts: [],
    switchOffs: [
      { endpoints: 2, organizations: 2, firstAt: at(12), lastAt: at(500) },
      { endpoints: 1, firstAt: at(5000) },
    ],
  });
});

test('a count that stops at its limit says so, and leaves the next endpoint a part', async () => {
  await lab.db.sql(`insert into missed_events
    select case when n <= 10 then ${rare} else ${busy} end, n, now(), now() from generate_series(1, ${MOST_COUNTED + 11}) n`);
  const tally = (allMissed) => tallyEndpoints(lab.db, { endpointKeys: [busy, rare], allMissed });
  const few = { missedEvents: 10, cappedCounts: [] };
  expect(await tally(false)).toMatchObject([
    { missedEvents: MOST_COUNTED, cappedCounts: ['missedEvents'] },
    few,
  ]);
  expect(await tally(true)).toMatchObject([{ missedEvents: MOST_COUNTED + 1, cappedCounts: [] }, few]);
  expect((await readOverview(lab.db)).cappedCounts).toEqual(['owedEvents']);
  await lab.db.sql('truncate missed_events');
});

test('a probe is promised only if it will be made', () => {
  const gate = { autoResume: true, paused: false, suspended: false, probeAt: at(2), probeUntil: at(5) };
  expect(probingOf(gate, at(1))).toEqual({ next: at(2), until: at(5) });
  expect(probingOf({ ...gate, heldUntil: at(3) }, at(1))).toEqual({ next: at(3), until: at(5) });
  for (const obstacle of [
    { autoResume: false },
    { paused: true },
    { suspended: true },
    { probeAt: null },
    { heldUntil: at(6) },
  ])
    expect(probingOf({ ...gate, ...obstacle }, at(1)), JSON.stringify(obstacle)).toBeNull();
  expect(probingOf(gate, at(6))).toBeNull();
});
