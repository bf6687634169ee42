import { NIL as FIRST_ID } from 'uuid';
import { Conditions } from '../db/conditions.ts';
import type { Session } from '../db/database.ts';
import { FEW, type IndexPrefix, pinIndex, sparsest } from '../db/index-walk.ts';
import type { Entry } from '../events/find-text.ts';
import { type DeliverySearch, matches } from './delivery-search.ts';

/** The ids from `low` up to, but without, `high`. */
export interface IdRange {
  low: string;
  high: string;
}

/** Finds the ids of the newest `count` matches in the range. */
export type Walk = (range: IdRange, count: number) => Promise<string[]>;

/** Narrows a query of `deliveries d` to the entries of one index, and returns the order that reads them newest first. */
export type Index = (where: Conditions) => string;

/** Runs a query for ids that lacks only its limit. */
async function readIds(db: Session, query: string, where: Conditions, count: number): Promise<string[]> {
  const rows = await db.sql<{ id: string }>(`${query} limit ${where.bind(count)}`, where.parameters);
  return rows.map(({ id }) => id);
}

export function walkOfCandidates(db: Session, search: DeliverySearch, ids: string[]): Walk {
  return async ({ low, high }, count) => {
    const inRange = ids.filter((id) => id >= low && id < high);
    if (inRange.length === 0) return [];
    const where = new Conditions();
    const query = `select id from deliveries d where id = any(${where.bind(inRange)}) and ${matches(where, search)} order by id desc`;
    return readIds(db, query, where, count);
  };
}

/** Through the open deliveries of all tenants, from the newest delivery of the endpoints that have any. */
export async function walkOfBacklog(db: Session, search: DeliverySearch, high: string): Promise<Walk> {
  const busy = await db.sql<{ key: number; newest: string | null }>(
    `select key, (
       select id from deliveries where endpoint_key between e.key and e.key and id < $3
       order by endpoint_key desc, id desc limit 1) as newest
     from endpoints e where tenant_key = $1 and key = coalesce($2, key)
       and (select min(stage) from open_deliveries where endpoint_key = e.key) is not null`,
    [search.tenantKey, search.endpointKey, high],
  );
  const start = busy.reduce<string>((id, { newest }) => (newest && newest > id ? newest : id), FIRST_ID);
  return (range, count) => {
    const where = new Conditions();
    const query = `
      select d.id from open_deliveries o, lateral (select * from deliveries where id = o.delivery_id limit 1) d
      where delivery_id between ${where.bind(range.low)} and ${where.bind(start)} and delivery_id < ${where.bind(range.high)}
        and o.endpoint_key + 0 = any(${where.bind(busy.map(({ key }) => key))}) and ${matches(where, search)}
      order by delivery_id desc`;
    return readIds(db, query, where, count);
  };
}

export async function indexOfLog(db: Session, search: DeliverySearch, high: string): Promise<Index> {
  const { tenantKey, endpointKey, status, eventType } = search;
  const owner: IndexPrefix = endpointKey ? { endpoint_key: endpointKey } : { tenant_key: tenantKey };
  const own = status === 'failed' || status === 'abandoned' ? { ...owner, bad_status: status } : owner;
  const pin = (where: Conditions, prefix: IndexPrefix): string => `${pinIndex(where, prefix)} desc, id desc`;
  const typed = eventType === undefined ? undefined : { tenant_key: tenantKey, event_type: eventType };
  const prefix = await sparsest(typed ? [typed, own] : [own], async (candidate) => {
    const where = new Conditions().add((id) => `id < ${id}`, high);
    const order = pin(where, candidate);
    const query = `select id from deliveries where ${where} order by ${order} offset ${FEW}`;
    return (await readIds(db, query, where, 1))[0];
  });
  return (where) => pin(where, prefix);
}

export function indexOfExceptions(search: DeliverySearch, condition: string): Index {
  return (where) => {
    where
      .add(() => condition)
      .add((time) => `received_at >= ${time}`, search.since)
      .add((time) => `received_at <= ${time}`, search.until);
    return `${pinIndex(where, { tenant_key: search.tenantKey })}, id desc`;
  };
}

export function walkOfIndex(db: Session, search: DeliverySearch, index: Index): Walk {
  return async ({ low, high }, count) => {
    const where = new Conditions().add((id) => `id < ${id}`, high);
    where.add((id) => `(id < ${id} or ${matches(where, search)})`, low);
    const order = index(where);
    const ids = await readIds(
      db,
      `select id from deliveries d where ${where} order by ${order}`,
      where,
      count,
    );
    return ids.filter((id) => id >= low);
  };
}

export function indexOfCandidates(ids: string[]): Index {
  return (where) => {
    where.add((list) => `id = any(${list})`, ids);
    return 'id desc';
  };
}

export interface LogEntry extends Entry {
  id: string;
}

/** The newest `count` entries of the index in the range, whether or not they match. */
export async function readEntries(
  db: Session,
  search: DeliverySearch,
  index: Index,
  { low, high }: IdRange,
  count: number,
): Promise<LogEntry[]> {
  const where = new Conditions().add((id) => `id < ${id}`, high);
  const order = index(where);
  const entries = await db.sql<LogEntry>(
    `select id, case when ${matches(where, search)} then event_key::float8 end as "eventKey"
     from deliveries d where ${where} order by ${order} limit ${where.bind(count)}`,
    where.parameters,
  );
  return entries.filter(({ id }) => id >= low);
}
