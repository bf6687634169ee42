import { afterAll, afterEach, beforeAll, beforeEach } from 'vitest';
import { queueEvent, runTasks, startTask } from '../../src/engine/engine.ts';
import { reviewGates } from '../../src/engine/sweep/sweep.ts';
import { claim, record } from '../plans/routine-scenarios.ts';
import { addHistory, openTenants, START } from '../plans/skewed-data.ts';
import { expectBalancedBooks } from '../support/engine.ts';

/** When the event `evt<n>` was received or missed. Its attempt came as many milliseconds later as its endpoint's key. */
export const at = (n, endpoint = 0) => new Date(START + n * 1000 + endpoint);

const ABANDONED = { status: `'abandoned'` };
const change = (assignments) => (db, key) =>
  db.sql(`update deliveries set ${assignments} where event_key = ${key}`);
const sendAgain = (db, key, endpoint) => queueEvent({ db, enqueue: () => {} }, endpoint, key);

/** What can have become of an event at an endpoint: its columns for `addHistory`, and what happened then. */
export const FATES = {
  delivered: [{}],
  pending: [{ status: `'pending'`, stage: `'parked'` }],
  retrying: [{ status: `'failed'`, stage: `'delayed'` }, change(`next_attempt_at = now() + interval '1 h'`)],
  exhausted: [ABANDONED],
  givenUp: [ABANDONED, change('abandoned_on_purpose = true')],
  ping: [
    ABANDONED,
    (db, key) =>
      db.sql(`with pinged as (update deliveries set cause = 'ping' where event_key = ${key} returning id)
        update attempts set set_cause = 'ping' where delivery_id in (select id from pinged)`),
  ],
  erased: [{}, (db, key) => db.sql(`update events set erased_at = now() where key = ${key}`)],
  deliveredAndSent: [{}, sendAgain],
  exhaustedAndSent: [ABANDONED, sendAgain],
  missed: [
    { status: `'pending'` },
    (db, key) =>
      db.sql(`with gone as (delete from deliveries where event_key = ${key} returning *)
        insert into missed_events select endpoint_key, event_key, received_at, received_at from gone`),
  ],
};

/** The engine on PostgreSQL with no process, emptied for each test. The test stands in for the workers. */
export function useBacklogLab() {
  let opened = null;
  const lab = {
    async reset() {
      await lab.db.sql(`
        delete from open_deliveries; delete from deliveries; delete from attempts; delete from missed_events;
        delete from events; delete from endpoint_tasks; delete from recent_replays; delete from busy_tenants;
        delete from tenant_meters; update meters set tickets = 0, last_success_at = null;
        update endpoints set deleted_at = null where deleted_at is not null;
        update gates set active = true, paused = false, suspended = false, failures = 0, held_until = null,
          disabled_by = null, disabled_at = null, probe_at = null, probe_until = null`);
    },
    /** Adds `evt<first>` and those after it, one for each fate. */
    async add(endpoint, fates, first = 1, columns = {}) {
      for (const [index, fate] of fates.entries()) {
        const [own, then] = FATES[fate];
        // The delay keeps two endpoints' deliveries of one number from having one id.
        await addHistory(lab.db, first + index, first + index, {
          endpoint,
          delay: endpoint,
          ...own,
          ...columns,
        });
        await then?.(lab.db, await lab.db.value('(select max(key)::integer from events)', []), endpoint);
      }
    },
    /** Leaves out the first steps that follow the commit, as a crash would. */
    startTask: (endpoint, task) => startTask({ ...lab.context, following: [] }, endpoint, task),
    async runTasks() {
      for (const { key } of await lab.db.sql('select distinct endpoint_key as key from endpoint_tasks'))
        await runTasks(lab.context, key, new AbortController().signal);
    },
    /** Starts the attempts that may start. */
    async claimNext() {
      await reviewGates(lab.db, {});
      const jobs = await lab.db.sql(`
        select delivery_id as "deliveryId", job_number::float8 as "jobNumber" from open_deliveries
        where stage = 'ticketed' and lease is null order by event_key`);
      return jobs.length > 0 ? claim(lab.db, jobs) : [];
    },
    /** Delivers all that may go, and returns the events' numbers in the order of their arrival. */
    async drain() {
      const arrived = [];
      await lab.runTasks();
      for (let claims = await lab.claimNext(); claims.length > 0; claims = await lab.claimNext()) {
        arrived.push(...claims.map(({ eventId }) => Number(eventId.slice(3))));
        await record(lab.db, claims, 'delivered');
      }
      return arrived;
    },
  };
  beforeAll(async () => {
    opened = await openTenants();
    const actor = { kind: 'admin', id: null, name: null };
    Object.assign(lab, { db: opened.db, context: { db: opened.db, enqueue: () => {}, actor } });
  });
  beforeEach(() => lab.reset());
  afterEach(() => expectBalancedBooks({ sql: (text) => lab.db.sql(text) }));
  afterAll(() => opened?.close());
  return lab;
}

export const ascending = (numbers) => numbers.toSorted((a, b) => a - b);
