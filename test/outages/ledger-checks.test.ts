import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { measureResumption } from '../../chaos/checks/resumption.ts';
import { runChecks } from '../../chaos/checks/run-checks.ts';
import { gatherEvidence, pairOf } from '../../chaos/ledger.ts';
import { planWaves } from '../../chaos/schedule.ts';

const arrival = (eventId, endpointId, at, more) => ({
  eventId,
  endpointId,
  at,
  endedAt: at + 5,
  status: 200,
  signedWith: 0,
  digest: at,
  ...more,
});
const refusal = (eventId, endpointId, at) => arrival(eventId, endpointId, at, { status: 500 });
const fault = (endedAt, ...pairs) => ({
  kind: 'kill worker',
  target: 'worker 1',
  startedAt: 0,
  endedAt,
  inFlight: new Map(pairs.map((pair) => [`lease of ${pair}`, pair])),
});

/** Events a and b share a key, and each reaches both endpoints of its tenant once. */
function cleanRun() {
  const endpoint = (id, more) => ({
    id,
    tenantId: 'ours',
    behaviour: 'healthy',
    eventTypes: ['wanted'],
    ordered: false,
    oauth: false,
    interrupted: false,
    attempts: 2,
    secrets: [{ secret: 'first', confirmedAt: 0 }],
    ...more,
  });
  const event = (id) => [
    id,
    { id, tenantId: 'ours', type: 'wanted', orderingKey: 'key', sentAt: 10, acknowledgedAt: 20 },
  ];
  return {
    endpoints: [
      endpoint('plain'),
      endpoint('ordered', { ordered: true }),
      endpoint('foreign', { tenantId: 'theirs' }),
      endpoint('gateway', { sender: 'github', eventTypes: [] }),
      endpoint('uninterested', { eventTypes: ['other'] }),
    ],
    events: new Map([event('a'), event('b')]),
    arrivals: [
      arrival('a', 'plain', 100),
      arrival('b', 'plain', 101),
      arrival('a', 'ordered', 200),
      arrival('b', 'ordered', 300),
    ],
    replays: [],
    faults: [],
    unfinished: [],
    abandoned: [],
    failures: [],
    complaints: [],
    stalled: [],
    logChanges: [],
  };
}

/** The log is true to the arrivals, but for `logChanges`. */
function evidenceOf(run) {
  const log = run.arrivals.map(({ eventId, endpointId, status, digest }) => ({
    pair: pairOf(eventId, endpointId),
    status,
    digest,
    connected: true,
    showsSecret: false,
  }));
  for (const change of run.logChanges) change(log);
  return gatherEvidence(run, { ...run, log });
}

function brokenChecks(change) {
  const run = cleanRun();
  change(run);
  run.arrivals.sort((a, b) => a.at - b.at);
  return runChecks(evidenceOf(run))
    .filter(({ violations }) => violations > 0)
    .map(({ name }) => name);
}

const rotateAt = (confirmedAt) => (run) => run.endpoints[0].secrets.push({ secret: 'second', confirmedAt });
const add =
  (list, ...items) =>
  (run) =>
    run[list].push(...items);
const edit = (index, fields) => (run) => Object.assign(run.arrivals[index], fields);
const again = (run) => run.arrivals.push(arrival('a', 'plain', 400));
const refusedToTheEnd = [edit(2, { status: 500 }), add('arrivals', refusal('a', 'ordered', 250))];
const inLog = (change) => add('logChanges', change);
const editLog = (index, fields) => inLog((log) => Object.assign(log[index], fields));
const dropFromLog = (count) => inLog((log) => log.splice(0, count));
const logAlso = (fields) => inLog((log) => log.push({ ...log[0], ...fields }));
const withOAuth = (index) => (run) => Object.assign(run.endpoints[index], { oauth: true });
const answered = (status, endpointId, ...times) =>
  add('arrivals', ...times.map((at) => arrival('a', endpointId, at, { status })));
const caught = add('faults', fault(0, 'a to plain'));
const charged = add('failures', { pair: 'a to plain', count: 1 });
const posted = (run) =>
  run.events.set('c', { id: 'c', tenantId: 'ours', type: 'wanted', sender: 'github', acknowledgedAt: 20 });

const CASES = [
  ['a clean run', []],
  ['an event that never arrives', ['lost'], (run) => run.arrivals.shift()],
  [
    'the same, never acknowledged',
    [],
    (run) => run.arrivals.shift(),
    (run) => delete run.events.get('a').acknowledgedAt,
  ],
  [
    'an event abandoned with attempts to spare',
    ['lost'],
    edit(0, { status: 500 }),
    add('abandoned', 'a to plain'),
  ],
  ['an event refused to the end, which the log hides', ['lost'], ...refusedToTheEnd],
  ['the same, shown as abandoned', [], ...refusedToTheEnd, add('abandoned', 'a to ordered')],
  ['a wrong signature', ['signed'], edit(0, { signedWith: -1 })],
  ['a changed body', ['signed'], edit(0, { flaw: 'had the wrong body' })],
  ['a secret that was replaced before publishing', ['signed'], rotateAt(5)],
  ['a secret that was replaced after it', [], rotateAt(15)],
  ['an arrival at another tenant', ['misdirected'], add('arrivals', arrival('a', 'foreign', 400))],
  ['an arrival without a subscription', ['misdirected'], add('arrivals', arrival('a', 'uninterested', 400))],
  ['an event that nobody published', ['misdirected'], add('arrivals', arrival('c', 'plain', 400))],
  [
    'a delivery left in flight',
    ['unfinished'],
    add('unfinished', { pair: 'a to plain', state: 'delivering' }),
  ],
  [
    'a failure that the receiver did not cause',
    ['charged'],
    add('failures', { pair: 'a to plain', count: 1 }),
  ],
  [
    'one that it did',
    [],
    add('failures', { pair: 'a to plain', count: 1 }),
    add('arrivals', refusal('a', 'plain', 50)),
  ],
  ['a duplicate', ['duplicates'], again],
  ['a duplicate after a replay', [], again, add('replays', 'a to plain')],
  ['a duplicate that a fault caught', [], again, add('faults', fault(0, 'a to plain'))],
  ['a duplicate when the fault caught another', ['duplicates'], again, add('faults', fault(0, 'b to plain'))],
  [
    'two duplicates for one attempt that two faults caught',
    ['duplicates'],
    again,
    again,
    add('faults', fault(0, 'a to plain'), fault(0, 'a to plain')),
  ],
  ['an event that overtakes', ['overtaking'], edit(3, { at: 150, endedAt: 155 })],
  [
    'one that overtakes a retry',
    ['overtaking'],
    edit(2, { status: 500 }),
    add('arrivals', arrival('a', 'ordered', 400)),
  ],
  [
    'one that overtakes another key',
    [],
    edit(3, { at: 150 }),
    (run) => Object.assign(run.events.get('b'), { orderingKey: 'other' }),
  ],
  ['two of a key in flight together', ['overlapping'], edit(2, { endedAt: 301 })],
  ['the same, across a fault', [], edit(2, { endedAt: 301 }), add('faults', fault(0, 'a to ordered'))],
  ['a standstill of over a minute', ['resumed'], edit(1, { at: 60_151 }), add('faults', fault(150))],
  [
    'a standstill for good',
    ['lost', 'resumed'],
    (run) => run.arrivals.splice(1, 1),
    add('faults', fault(150)),
  ],
  ['a 200 from /readyz in an outage', ['ready'], add('faults', { ...fault(40), falselyReady: ['api 1'] })],
  ["a source's event that never arrives", ['lost'], posted],
  ['one that does', [], posted, add('arrivals', arrival('c', 'gateway', 400))],
  [
    'one that also reaches an endpoint with no source',
    ['misdirected'],
    posted,
    add('arrivals', arrival('c', 'gateway', 400), arrival('c', 'plain', 400)),
  ],
  ['a published event behind a source', ['misdirected'], answered(200, 'gateway', 400)],
  ['a first 401 that is charged', ['charged'], charged, answered(401, 'plain', 50)],
  ['a second 401 that is', [], charged, answered(401, 'plain', 50, 60)],
  [
    'an event abandoned after one attempt with two 401s',
    ['lost'],
    edit(0, { status: 401 }),
    answered(401, 'plain', 50),
    add('abandoned', 'a to plain'),
  ],
  [
    'an event that overtakes the retry after two 401s',
    ['overtaking'],
    edit(2, { at: 400, endedAt: 405 }),
    answered(401, 'ordered', 200, 210),
  ],
  [
    "a standstill that OAuth's longer lease explains",
    [],
    withOAuth(0),
    edit(1, { at: 99_150 }),
    add('faults', fault(150)),
  ],
  ['one that it does not', ['resumed'], withOAuth(0), edit(1, { at: 99_151 }), add('faults', fault(150))],
  ['a logged request that differs', ['logged'], editLog(0, { digest: 1 })],
  ['the same, though a fault caught it', ['logged'], editLog(0, { digest: 1 }), caught],
  ['a logged answer that differs', ['logged'], editLog(0, { status: 204 })],
  ['an answer that the worker never heard', [], editLog(0, { status: null })],
  [
    'the same, beside a like request whose answer it heard',
    [],
    edit(0, { digest: 50 }),
    answered(500, 'plain', 50),
    editLog(1, { status: null }),
    inLog((log) => log.reverse()),
  ],
  ['a request that is logged twice', ['logged'], logAlso({})],
  ['a logged request that was sent and never came', ['logged'], logAlso({ digest: 1, status: null })],
  ['one that says it never connected', [], logAlso({ digest: 1, status: null, connected: false })],
  ['one that says so, and came', ['logged'], editLog(0, { status: null, connected: false })],
  [
    "a request that can't be rebuilt",
    ['logged'],
    logAlso({ digest: 'gone', status: null, connected: false }),
  ],
  ['a request that the API shows as it is stored', [], editLog(0, { served: 100 })],
  ['one that it shows otherwise', ['logged'], editLog(0, { served: 1 })],
  ['one that it refuses', ['logged'], editLog(0, { served: 'answered 410' })],
  ['a secret in the log', ['logged'], editLog(0, { showsSecret: true })],
  ['a request that the log lacks', ['logged'], dropFromLog(1)],
  ['the same, caught by a fault', [], dropFromLog(1), caught],
  [
    'the same, when the fault caught another',
    ['logged'],
    dropFromLog(1),
    add('faults', fault(0, 'b to plain')),
  ],
  [
    'two that it lacks, for one attempt at a fault',
    ['logged'],
    answered(500, 'plain', 50),
    dropFromLog(2),
    caught,
  ],
  ['the same, if the first got a 401', [], answered(401, 'plain', 50), dropFromLog(2), caught],
  ['a 401 that it lacks, with no fault', ['logged'], answered(401, 'plain', 50), dropFromLog(1)],
  ['an unanswered one that it lacks', ['logged'], answered(null, 'plain', 50), dropFromLog(1)],
  ['the same, after a stall', [], answered(null, 'plain', 50), dropFromLog(1), add('stalled', 'a to plain')],
  ['an answered one, after a stall', ['logged'], dropFromLog(1), add('stalled', 'a to plain')],
  ['a crashed process', ['processes'], add('complaints', 'worker 1 ended with 1')],
];

test.each(CASES)('%s breaks the checks %j', (_, expected, ...changes) => {
  expect(brokenChecks((run) => changes.map((change) => change(run)))).toEqual(expected);
});

test('every check has a case that breaks it', () => {
  const all = runChecks(evidenceOf(cleanRun())).map(({ name }) => name);
  expect(new Set(CASES.flatMap(([, expected]) => expected))).toEqual(new Set(all));
});

test('resumption is counted from the end of each fault, while something is owed', () => {
  expect(
    measureResumption(evidenceOf({ ...cleanRun(), faults: [fault(40), fault(500)] }), { oauth: false }),
  ).toEqual([60, 0]);
});

test.each([
  [[], 11],
  [['standby', 'pgbouncer'], 14],
  [['sentinel'], 10],
  [['cluster'], 9],
])('a seed fixes the schedule, which with %j has all %i kinds of fault', async (topology, kinds) => {
  await fc.assert(
    fc.property(fc.nat(), (seed) => {
      const options = { seed, topology, events: 50_000, faults: 20, seconds: 100 };
      const plan = planWaves(options);
      expect(planWaves(options)).toEqual(plan);
      expect(planWaves({ ...options, seed: seed + 1 })).not.toEqual(plan);
      expect(plan.flat()).toHaveLength(20);
      expect(new Set(plan.flat().map(({ kind }) => kind)).size).toBe(kinds);
    }),
    { seed: 1, numRuns: 25 },
  );
});
