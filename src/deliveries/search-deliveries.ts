import { Conditions } from '../db/conditions.ts';
import type { Session } from '../db/database.ts';
import { FEW, type IndexPrefix, pinIndex, sparsest } from '../db/index-walk.ts';
import type { DeliveryStatus } from './delivery-entities.ts';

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

/** Writes a query for `d.id`, newest first, and returns it without its limit. */
type Walk = (where: Conditions, range: IdRange) => string;

const FIRST_ID = '00000000-0000-0000-0000-000000000000';
const LAST_ID = 'ffffffff-ffff-ffff-ffff-ffffffffffff';
/** The conditions of the indexes deliveries_made_late and deliveries_made_early. */
const MADE_LATE = `created_at - received_at > interval '1 s'`;
const MADE_EARLY = `received_at - created_at > interval '1 s'`;
/** That second, and another for the moment between making a row's id and its created_at. */
const SLACK_MS = 2000;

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
  return (where, range) => `
    select d.id from open_deliveries o, lateral (select * from deliveries where id = o.delivery_id limit 1) d
    where delivery_id between ${where.bind(range.low)} and ${where.bind(start)} and delivery_id < ${where.bind(range.high)}
      and o.endpoint_key + 0 = any(${where.bind(busy.map(({ key }) => key))}) and ${matches(where, search)}
    order by delivery_id desc`;
}

async function walkOfLog(db: Session, search: DeliverySearch, high: string): Promise<Walk> {
  const { tenantKey, endpointKey, status, eventType } = search;
  const owner: IndexPrefix = endpointKey ? { endpoint_key: endpointKey } : { tenant_key: tenantKey };
  const own = status === 'failed' || status === 'abandoned' ? { ...owner, trouble: status } : owner;
  const from = (where: Conditions, prefix: IndexPrefix): string => {
    const column = pinIndex(where, prefix);
    return `select id from deliveries d where ${where} order by ${column} desc, id desc`;
  };
  const typed = eventType === undefined ? undefined : { tenant_key: tenantKey, event_type: eventType };
  const prefix = await sparsest(typed ? [typed, own] : [own], async (candidate) => {
    const where = new Conditions().add((id) => `id < ${id}`, high);
    const query = `${from(where, candidate)} offset ${FEW} limit 1`;
    return (await db.sql<{ id: string }>(query, where.parameters))[0]?.id;
  });
  return (where, range) => {
    where.add((id) => `id < ${id}`, range.high);
    where.add((low) => `(id < ${low} or ${matches(where, search)})`, range.low);
    return from(where, prefix);
  };
}

function walkOfExceptions(search: DeliverySearch, condition: string): Walk {
  return (where, range) => {
    where
      .add(() => condition)
      .add((id) => `id < ${id}`, range.high)
      .add((time) => `received_at >= ${time}`, search.since)
      .add((time) => `received_at <= ${time}`, search.until)
      .add((low) => `(id < ${low} or ${matches(where, search)})`, range.low);
    const column = pinIndex(where, { tenant_key: search.tenantKey });
    return `select id from deliveries d where ${where} order by ${column}, id desc`;
  };
}

/** The stretches of ids in which matches can lie, newest first, each with the way to read it. */
async function planSearch(db: Session, search: DeliverySearch): Promise<[Walk, IdRange][]> {
  const top = search.cursor?.toLowerCase() ?? LAST_ID;
  const ids = await fewCandidates(db, search);
  if (ids) {
    const walk: Walk = (where) => `
      select id from deliveries d where id = any(${where.bind(ids.filter((id) => id < top))}) and ${matches(where, search)}
      order by id desc`;
    return [[walk, { low: FIRST_ID, high: top }]];
  }
  const high = lower(top, search.until ? firstIdAt(search.until.getTime() + SLACK_MS) : LAST_ID);
  const low = lower(high, search.since ? firstIdAt(search.since.getTime() - SLACK_MS) : FIRST_ID);
  return [
    [walkOfExceptions(search, MADE_LATE), { low: high, high: top }],
    [await (search.status === 'pending' ? walkOfBacklog : walkOfLog)(db, search, high), { low, high }],
    [walkOfExceptions(search, MADE_EARLY), { low: FIRST_ID, high: low }],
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
    const where = new Conditions();
    const query = `${walk(where, range)} limit ${where.bind(count - found.length)}`;
    const rows = await db.sql<{ id: string }>(query, where.parameters);
    found.push(...rows.map(({ id }) => id).filter((id) => id >= range.low));
  }
  return found;
}
