import type { Conditions } from './conditions.ts';
import type { Session } from './database.ts';

/** Up to this many rows are quicker to fetch and sort than to look for in order. */
export const FEW = 2000;

/** The values of an index's leading columns, in the index's order. */
export type IndexPrefix = Record<string, string | number>;

/**
 * Statistics say nothing of one tenant's rows, and a wrong guess costs a scan of the whole log. In here a
 * query neither scans a table nor sorts if it can help it, so its `order by` decides which index it reads.
 */
export function withoutScans<Result>(db: Session, work: (tx: Session) => Promise<Result>): Promise<Result> {
  return db.transaction(async (tx) => {
    await tx.sql(`select set_config(name, 'off', true)
      from unnest('{enable_seqscan,enable_sort,enable_incremental_sort,enable_hashjoin,enable_mergejoin}'::text[]) name`);
    return work(tx);
  });
}

/**
 * Narrows a query to the prefix, and returns the column that its `order by` must start with. That column is
 * matched as a range, because the planner drops one that equals a constant from the order, and any index that
 * ends alike would then do. In return, a lower bound on a later column no longer ends the walk: the caller
 * lets rows past that bound fill the limit, and drops them.
 */
export function pinIndex(where: Conditions, prefix: IndexPrefix): string {
  const last = Object.keys(prefix).at(-1) as string;
  for (const [column, value] of Object.entries(prefix)) {
    where.add((at) => (column === last ? `${column} between ${at} and ${at}` : `${column} = ${at}`), value);
  }
  return last;
}

/** Of several indexes, the one with the fewest entries near the start: whose `FEW`th lies furthest back. */
export async function sparsest(
  prefixes: [IndexPrefix, ...IndexPrefix[]],
  placeOfFewth: (prefix: IndexPrefix) => Promise<string | number | undefined>,
): Promise<IndexPrefix> {
  if (prefixes.length === 1) return prefixes[0];
  let best: { prefix: IndexPrefix; place?: string | number } = { prefix: prefixes[0] };
  for (const prefix of prefixes) {
    const place = await placeOfFewth(prefix);
    if (place === undefined) return prefix;
    if (best.place === undefined || place < best.place) best = { prefix, place };
  }
  return best.prefix;
}
