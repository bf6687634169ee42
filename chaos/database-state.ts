import { isOutage } from '../src/db/database-errors.ts';
import { OAUTH_LEASE_EXTRA_MS } from './checks/resumption.ts';
import type { FinalState, Pair } from './ledger.ts';
import type { Run } from './run.ts';

/** For a row with `event_key` and `endpoint_key`, what `pairOf` gives. */
const PAIR = `(select id from events where key = event_key) || ' to ' ||
  (select id collate "C" from endpoints where key = endpoint_key) as pair`;

/** Waits for PostgreSQL if it is down. */
async function query<Row extends object>(run: Run, text: string, values?: unknown[]): Promise<Row[]> {
  for (;;) {
    try {
      return (await run.stage.pool.query<Row>(text, values)).rows;
    } catch (error) {
      if (!isOutage(error)) throw error;
      await run.sleep(20);
    }
  }
}

export async function readLeases(run: Run): Promise<Map<string, Pair>> {
  const rows = await query<{ lease: string; pair: Pair }>(
    run,
    `select lease, ${PAIR} from open_deliveries where lease is not null`,
  );
  return new Map(rows.map(({ lease, pair }) => [lease, pair]));
}

/** Ends the leases of OAuth attempts that a fault caught, or that have lasted as long as any other lease does. */
export async function endOAuthLeases(run: Run): Promise<void> {
  await query(
    run,
    `update open_deliveries set lease_until = now() where delivery_id = any(array(
       select delivery_id from open_deliveries
       where endpoint_key in (select key from endpoints where oauth2 is not null) and lease_until > now()
         and (lease = any($1) or lease_until < now() + $2 * interval '1 ms')
       for update skip locked))`,
    [run.ledger.faults.flatMap(({ inFlight }) => [...inFlight.keys()]), OAUTH_LEASE_EXTRA_MS],
  );
}

export async function hasWorkLeft(run: Run): Promise<boolean> {
  return (
    (await query(run, 'select from open_deliveries union all select from endpoint_tasks limit 1')).length > 0
  );
}

export async function readDeliveries(
  run: Run,
): Promise<Pick<FinalState, 'abandoned' | 'unfinished' | 'failures'>> {
  const abandoned = await query<{ pair: Pair }>(
    run,
    `select ${PAIR} from deliveries where status = 'abandoned'`,
  );
  return {
    abandoned: abandoned.map(({ pair }) => pair),
    unfinished: await query(
      run,
      `select ${PAIR}, state from (
         select d.event_key, d.endpoint_key,
           case when lease is not null then 'delivering' else status || ', ' || coalesce(stage, 'not scheduled') end as state
         from deliveries d left join open_deliveries on delivery_id = id
         where status in ('pending', 'failed') or delivery_id is not null) unfinished`,
    ),
    failures: await query(
      run,
      `select ${PAIR}, count from (
         select event_key, d.endpoint_key, count(*)::integer from attempts join deliveries d on id = delivery_id
         where error is not null and token_refused is not true group by 1, 2) failed`,
    ),
  };
}
