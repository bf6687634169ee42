import type { Session } from '../db/database.ts';

/** Past this, the backlog is estimated from a sample of pages, so that a scrape's cost has a bound. */
const MOST_TO_COUNT = 20_000;
/** The estimate's standard error is 1 / sqrt(500), or 4.5%. */
const PAGES_TO_SAMPLE = 500;

/** How the whole installation stands. */
export interface State {
  oldestDueSeconds: number;
  backlog: number;
  endpointsOff: number;
  workers: number;
}

// A delivery waits on us while its endpoint would take it, and it has a ticket that no worker has claimed, a
// retry that is due, a lease that has run out, or a turn under a rate limit that has come. Each of these
// starts by the clock alone, so the age rises even while no worker runs.
const STATE = `
  select
    greatest(0, date_part('epoch', now() - least(
      (select coalesce(lease_until, due_at) from open_deliveries o
       where due_at < now() and (lease is null or lease_until < now())
         and (select (active or o.probe) and not paused and not suspended from gates where endpoint_key = o.endpoint_key)
       order by due_at limit 1),
      (select min(greatest(wake_at, next_start_at)) from gates g
       where wake_at < now() and gate_room(g, (select endpoint_share from capacity)) > 0 and starved_at is null
         and (select true from open_deliveries where endpoint_key = g.endpoint_key and stage = 'parked'
              order by event_key limit 1))
    ))) as "oldestDueSeconds",
    (select case when counted < ${MOST_TO_COUNT} then counted else greatest(counted, (
         select round(count(*) * 100 / percent) from open_deliveries tablesample system (percent) repeatable (0))) end
     from (select count(*) as counted from (select from open_deliveries order by endpoint_key limit ${MOST_TO_COUNT}) first) few,
       least(100, 100 * ${PAGES_TO_SAMPLE} * current_setting('block_size')::float8
         / greatest(1, pg_relation_size('open_deliveries'))) percent
    )::float8 as backlog,
    (select count(*)::integer from gates
     where not active and endpoint_key not in (select key from endpoints where deleted_at is not null)) as "endpointsOff",
    (select count(*)::integer from workers where seen_at > now() - interval '10 s') as workers`;

export async function readState(db: Session): Promise<State> {
  const [state] = await db.sql<State>(STATE);
  return state as State;
}
