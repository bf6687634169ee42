import { type Finding, figure } from '../findings.ts';
import type { Lab } from '../lab.ts';
import { BATCHES } from '../publishing.ts';
import { endpointsOn, endToEnd } from '../trials.ts';
import { cpuDuring, type Usage } from '../usage.ts';

const EVENTS = 20_000;

async function bytesSoFar({ product }: Lab): Promise<{ stored: number; wal: number }> {
  const [sizes] = await product.db.sql<{ stored: number; wal: number }>(`
    select (select sum(pg_total_relation_size(name)) from unnest('{events,deliveries,attempts}'::regclass[]) name)::float8 as stored,
      pg_wal_lsn_diff(pg_current_wal_lsn(), '0/0')::float8 as wal`);
  return sizes ?? { stored: 0, wal: 0 };
}

/** What one event with one delivery costs, published in batches. It runs before anything is purged. */
export async function* cost(lab: Lab): AsyncGenerator<Finding> {
  const tenant = await lab.product.addTenant(endpointsOn(lab.receiver, 100));
  const deliver = (): Promise<number> => endToEnd(lab, [tenant], BATCHES, { events: EVENTS });
  await deliver();
  const before = await bytesSoFar(lab);
  const usage = await cpuDuring(lab, deliver);
  const after = await bytesSoFar(lab);
  const parts = Object.keys(usage) as (keyof Usage)[];
  yield {
    measure: 'what a delivery costs',
    figures: [
      ...parts.map((part) => figure(part, 'µs of CPU', [(usage[part] * 1000) / EVENTS])),
      figure('stored', 'bytes', [(after.stored - before.stored) / EVENTS]),
      figure('write-ahead log', 'bytes', [(after.wal - before.wal) / EVENTS]),
    ],
    checks: [],
  };
}
