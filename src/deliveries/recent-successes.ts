import type { Session } from '../db/database.ts';

interface Owner {
  tenantKey: number;
  endpointKey?: number | undefined;
}

export interface Successes {
  /** Deliveries that have succeeded at some time. A replay may since have given one another status. */
  ids: string[];
  /** None is left out down to this id. Without it, none is left out at all. */
  reached: string | undefined;
}

/** Reads the index attempts_succeeded. The endpoint is matched as a range for the reason given at `pinIndex`. */
const NEWEST = `
  select delivery_id from attempts
  where endpoint_key between e.key and e.key and delivery_id < $3 and response_status between 200 and 299
  order by endpoint_key desc, delivery_id desc`;

// The endpoint with the nth newest success gives an nth of the size. That is about enough whether one endpoint
// has all the successes or they take turns, and 100 endpoints give only five times the size between them.
const SHARES = `
  with heads as materialized (
    select key, (${NEWEST} limit 1) as head from endpoints e where tenant_key = $1 and key = coalesce($2, key)
  ), shares as (
    select key, ceil($4::float8 / row_number() over (order by head desc))::integer as share
    from heads where head is not null
  )
  select share, array(${NEWEST} limit share)::text[] as ids from shares e`;

/** About `size` of the newest successes below the id `high`, over all the owner's endpoints, deleted ones too. */
export async function recentSuccesses(
  db: Session,
  { tenantKey, endpointKey }: Owner,
  high: string,
  size: number,
): Promise<Successes> {
  const shares = await db.sql<{ share: number; ids: string[] }>(SHARES, [tenantKey, endpointKey, high, size]);
  const reached = shares
    .flatMap(({ share, ids }) => ids[share - 1] ?? [])
    .sort()
    .at(-1);
  return { ids: shares.flatMap(({ ids }) => ids).filter((id) => id >= (reached ?? id)), reached };
}
