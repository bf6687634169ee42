import { Conditions } from '../db/conditions.ts';
import type { Session } from '../db/database.ts';
import { FEW, type IndexPrefix, pinIndex, sparsest } from '../db/index-walk.ts';
import type { DeliveryStatus } from './delivery-entities.ts';
import { recentSuccesses } from './recent-successes.ts';

export interface DeliverySearch {
  tenantKey: number;
  endpointKey?: number | undefined;
  status?: DeliveryStatus | undefined;
  eventId?: string | undefined;
  eventType?: string | undefined;
  since?: Date | undefined;
  until?: Date | undefined;
  replayedSince?: Date | undefined;
  cursor?: string | undefined;
}

/** The ids from `low` up to, but without, `high`. */
interface IdRange {
  low: string;
  high: string;
}

/** Finds the ids of the newest `count` matches in the range. */
type Walk = (range: IdRange, count: number) => Promise<string[]>;

/** Part of a walk, of a length that grows with `size`. It has `reached` an id, unless there is nothing further. */
type Turn = (
  range: IdRange,
  count: number,
  size: number,
) => Promise<{ ids: string[]; reached: string | undefined }>;

/** Narrows a query of `deliveries d` to the entries of one index, and returns the order that reads them newest first. */
type Index = (where: Conditions) => string;

const FIRST_ID = '00000000-0000-0000-0000-000000000000';
const LAST_ID = 'ffffffff-ffff-ffff-ffff-ffffffffffff';
/** The conditions of the indexes deliveries_made_late and deliveries_made_early. */
const MADE_LATE = `created_at - received_at > interval '1 s'`;
const MADE_EARLY = `received_at - created_at > interval '1 s'`;
/** That second, and another for the moment between making a row's id and its created_at. */
const SLACK_MS = 2000;
/** How many successes more than a page the first turn reads. */
const SPARE_SUCCESSES = 50;
/** Reading this many deliveries in order costs about as much as finding one success and looking its delivery up. */
const ENTRIES_PER_SUCCESS = 16;

const LEASE = '(select lease from open_deliveries where delivery_id = d.id)';
const STATUS_CONDITIONS: Record<DeliveryStatus, string> = {
  pending: `status = 'pending' and ${LEASE} is null`,
  delivering: `${LEASE} is not null`,
  failed: `status = 'failed' and ${LEASE} is null`,
  delivered: `status = 'delivered'`,
  abandoned: `status = 'abandoned' and ${LEASE} is null`,
};

/** The lowest version 7 id of a millisecond. */
function firstIdAt(ms: number): string {
  const hex = Math.max(0, ms).toString(16).padStart(12, '0');
  return `${hex.slice(0, 8)}-${hex.slice(8)}${FIRST_ID.slice(13)}`;
}

const lower = (a: string, b: string): string => (a < b ? a : b);

/** Every filter, as one condition that no index fits. */
function matches(where: Conditions, search: DeliverySearch): string {
  const parts = [
    ['d.tenant_key =', search.tenantKey],
    ['d.endpoint_key =', search.endpointKey],
    ['(select id from events where key = d.event_key) =', search.eventId],
    ['event_type =', search.eventType],
    ['received_at >=', search.since],
    ['received_at <=', search.until],
    ['replayed_at >=', search.replayedSince],
  ].flatMap(([test, value]) => (value === undefined ? [] : `${test} ${where.bind(value)}`));
  if (search.status) parts.push(STATUS_CONDITIONS[search.status]);
  return `(${parts.join(' and ')}) is true`;
}

/** Runs a query for ids that lacks only its limit. */
async function readIds(db: Session, query: string, where: Conditions, count: number): Promise<string[]> {
  const rows = await db.sql<{ id: string }>(`${query} limit ${where.bind(count)}`, where.parameters);
  return rows.map(({ id }) => id);
}

/** The ids of all that can match, if a filter leaves only a few. */
async function fewCandidates(db: Session, search: DeliverySearch): Promise<string[] | undefined> {
  const { tenantKey, endpointKey, status, eventId, replayedSince } = search;
  const read = async (query: string, values: unknown[], most = FEW): Promise<string[] | undefined> => {
    const rows = await db.sql<{ id: string }>(`${query} limit ${most + 1}`, values);
    return rows.length > most ? undefined : rows.map(({ id }) => id);
  };
  if (eventId !== undefined) {
    const keys = 'select key from events where id = $2 and tenant_key + 0 = $1';
    return read(`select id from deliveries where event_key = any(array(${keys}))`, [tenantKey, eventId]);
  }
  if (status === 'pending' || status === 'delivering') {
    const leased = status === 'delivering' ? `and stage = 'ticketed' and lease is not null` : '';
    const open = await read(
      `select delivery_id as id from open_deliveries
       where endpoint_key = any(array(select key from endpoints where tenant_key = $1 and key = coalesce($2, key))) ${leased}
       order by endpoint_key`,
      [tenantKey, endpointKey],
      // Leases are as many as the workers have slots, however long the backlog.
      leased ? 100 * FEW : FEW,
    );
    if (open) return open;
  }
  if (!replayedSince) return undefined;
  return read('select id from deliveries where tenant_key = $1 and replayed_at >= $2 order by replayed_at', [
    tenantKey,
    replayedSince,
  ]);
}

function walkOfCandidates(db: Session, search: DeliverySearch, ids: string[]): Walk {
  return async ({ low, high }, count) => {
    const inRange = ids.filter((id) => id >= low && id < high);
    if (inRange.length === 0) return [];
    const where = new Conditions();
    const query = `select id from deliveries d where id = any(${where.bind(inRange)}) and ${matches(where, search)} order by id desc`;
    return readIds(db, query, where, count);
  };
}

/** Through the open deliveries of all tenants, from the newest delivery of the endpoints that have any. */
async function walkOfBacklog(db: Session, search: DeliverySearch, high: string): Promise<Walk> {
  const busy = await db.sql<{ key: number; newest: string | null }>(
    `select key, (
       select id from deliveries where endpoint_key between e.key and e.key and id < $3
       order by endpoint_key desc, id desc limit 1) as newest
     from endpoints e where tenant_key = $1 and key = coalesce($2, key)
       and (select min(stage) from open_deliveries where endpoint_key = e.key) is not null`,
    [search.tenantKey, search.endpointKey, high],
  );
  const start = busy.reduce((id, { newest }) => (newest && newest > id ? newest : id), FIRST_ID);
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

async function indexOfLog(db: Session, search: DeliverySearch, high: string): Promise<Index> {
  const { tenantKey, endpointKey, status, eventType } = search;
  const owner: IndexPrefix = endpointKey ? { endpoint_key: endpointKey } : { tenant_key: tenantKey };
  const own = status === 'failed' || status === 'abandoned' ? { ...owner, trouble: status } : owner;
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

function indexOfExceptions(search: DeliverySearch, condition: string): Index {
  return (where) => {
    where
      .add(() => condition)
      .add((time) => `received_at >= ${time}`, search.since)
      .add((time) => `received_at <= ${time}`, search.until);
    return `${pinIndex(where, { tenant_key: search.tenantKey })}, id desc`;
  };
}

function walkOfIndex(db: Session, search: DeliverySearch, index: Index): Walk {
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

/**
 * No index of deliveries tells those that are delivered from a backlog, and that of the successful attempts knows
 * no other filter. So the two take turns of growing length, each going on from where the other stopped, and a
 * stretch is passed quickly if either has little in it. An ordinary page is full within the first turn.
 */
function walkOfSuccesses(db: Session, search: DeliverySearch, index: Index): Walk {
  const throughIndex: Turn = async ({ low, high }, count, size) => {
    const where = new Conditions().add((id) => `id < ${id}`, high);
    const order = index(where);
    const most = where.bind(size * ENTRIES_PER_SUCCESS);
    const rows = await db.sql<{ id: string; wanted: boolean; last: boolean }>(
      `select * from (
         select *, row_number() over () = ${most} as last from (
           select id, ${matches(where, search)} as wanted from deliveries d where ${where} order by ${order} limit ${most}
         ) entries
       ) numbered where wanted or last or id < ${where.bind(low)} limit ${where.bind(count)}`,
      where.parameters,
    );
    const ids = rows.filter(({ id, wanted }) => wanted && id >= low).map(({ id }) => id);
    return { ids, reached: rows.find(({ last }) => last)?.id };
  };
  const throughAttempts: Turn = async (range, count, size) => {
    const { ids, reached } = await recentSuccesses(db, search, range.high, Math.min(size, FEW));
    return { ids: await walkOfCandidates(db, search, ids)(range, count), reached };
  };
  return async ({ low, high }, count) => {
    const found: string[] = [];
    for (let size = count + SPARE_SUCCESSES, rest = high; ; size *= 2) {
      for (const turn of [throughIndex, throughAttempts]) {
        const { ids, reached } = await turn({ low, high: rest }, count - found.length, size);
        found.push(...ids);
        if (found.length === count || reached === undefined || reached <= low) return found;
        rest = reached;
      }
    }
  };
}

/** The stretches of ids in which matches can lie, newest first, each with the way to read it. */
async function planSearch(db: Session, search: DeliverySearch): Promise<[Walk, IdRange][]> {
  const top = search.cursor?.toLowerCase() ?? LAST_ID;
  const ids = await fewCandidates(db, search);
  if (ids) return [[walkOfCandidates(db, search, ids), { low: FIRST_ID, high: top }]];
  const high = lower(top, search.until ? firstIdAt(search.until.getTime() + SLACK_MS) : LAST_ID);
  const low = lower(high, search.since ? firstIdAt(search.since.getTime() - SLACK_MS) : FIRST_ID);
  const through = (index: Index): Walk =>
    (search.status === 'delivered' ? walkOfSuccesses : walkOfIndex)(db, search, index);
  const main =
    search.status === 'pending'
      ? await walkOfBacklog(db, search, high)
      : through(await indexOfLog(db, search, high));
  return [
    [through(indexOfExceptions(search, MADE_LATE)), { low: high, high: top }],
    [main, { low, high }],
    [through(indexOfExceptions(search, MADE_EARLY)), { low: FIRST_ID, high: low }],
  ];
}

/** The ids of the newest `count` deliveries that match. Call it inside `withoutScans`. */
export async function searchDeliveries(
  db: Session,
  search: DeliverySearch,
  count: number,
): Promise<string[]> {
  const found: string[] = [];
  for (const [walk, range] of await planSearch(db, search)) {
    if (range.low === range.high || found.length === count) continue;
    found.push(...(await walk(range, count - found.length)));
  }
  return found;
}
