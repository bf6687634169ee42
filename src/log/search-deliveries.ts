import { NIL as FIRST_ID, MAX as LAST_ID } from 'uuid';
import type { Session } from '../db/database.ts';
import { FEW } from '../db/index-walk.ts';
import { findText, type ReadOn, type SearchBudget, toSearchPage } from '../events/find-text.ts';
import { mapPage, type Page } from '../input/page.ts';
import type { DeliverySearch } from './delivery-search.ts';
import {
  type IdRange,
  type Index,
  indexOfCandidates,
  indexOfExceptions,
  indexOfLog,
  type LogEntry,
  readEntries,
  type Walk,
  walkOfBacklog,
  walkOfCandidates,
  walkOfIndex,
} from './log-walks.ts';
import { walkOfSuccesses } from './walk-of-successes.ts';

/** The conditions of the indexes deliveries_made_late and deliveries_made_early. */
const MADE_LATE = `created_at - received_at > interval '1 s'`;
const MADE_EARLY = `received_at - created_at > interval '1 s'`;
/** That second, and another for the moment between making a row's id and its created_at. */
const SLACK_MS = 2000;

/** The lowest version 7 id of a millisecond. */
function firstIdAt(ms: number): string {
  const hex = Math.max(0, ms).toString(16).padStart(12, '0');
  return `${hex.slice(0, 8)}-${hex.slice(8)}${FIRST_ID.slice(13)}`;
}

const timeOfId = (id: string): number => Number.parseInt(id.slice(0, 8) + id.slice(9, 13), 16);

const lower = (a: string, b: string): string => (a < b ? a : b);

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

interface Ways<Way> {
  among(ids: string[]): Way;
  through(index: Index): Way;
  /** A quicker way than any index to the deliveries below `high`, if there is one. */
  shortcut?(high: string): Promise<Way> | undefined;
}

/** The stretches of ids in which matches can lie, newest first, each with the way to read it. */
async function planSearch<Way>(
  db: Session,
  search: DeliverySearch,
  { among, through, shortcut }: Ways<Way>,
): Promise<[Way, IdRange][]> {
  const top = search.cursor?.toLowerCase() ?? LAST_ID;
  const ids = await fewCandidates(db, search);
  if (ids) return [[among(ids), { low: FIRST_ID, high: top }]];
  const high = lower(top, search.until ? firstIdAt(search.until.getTime() + SLACK_MS) : LAST_ID);
  const low = lower(high, search.since ? firstIdAt(search.since.getTime() - SLACK_MS) : FIRST_ID);
  const main = (await shortcut?.(high)) ?? through(await indexOfLog(db, search, high));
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
  const plan = await planSearch<Walk>(db, search, {
    among: (ids) => walkOfCandidates(db, search, ids),
    through: (index) => (search.status === 'delivered' ? walkOfSuccesses : walkOfIndex)(db, search, index),
    shortcut: (high) => (search.status === 'pending' ? walkOfBacklog(db, search, high) : undefined),
  });
  const found: string[] = [];
  for (const [walk, range] of plan) {
    if (range.low === range.high || found.length === count) continue;
    found.push(...(await walk(range, count - found.length)));
  }
  return found;
}

/** A walk passes any number of rows that don't match. These are read one by one, so that a budget can count them. */
async function openEntries(db: Session, search: DeliverySearch): Promise<ReadOn<LogEntry>> {
  const plan = await planSearch<Index>(db, search, { among: indexOfCandidates, through: (index) => index });
  return async (after, size) => {
    const entries: LogEntry[] = [];
    for (const [index, range] of plan) {
      const high = lower(range.high, after?.id ?? LAST_ID);
      if (range.low >= high || entries.length === size) continue;
      entries.push(...(await readEntries(db, search, index, { ...range, high }, size - entries.length)));
    }
    return entries;
  };
}

/** A page of the ids of those that match, and whose events hold a text. Call it inside `withoutScans`. */
export async function searchDeliveriesForText(
  db: Session,
  search: DeliverySearch,
  sought: string,
  limit: number,
  budget?: SearchBudget,
): Promise<Page<string>> {
  const findings = await findText(db, sought, limit + 1, () => openEntries(db, search), budget);
  const page = toSearchPage(findings, limit, ({ id }) => ({ position: id, time: timeOfId(id) }));
  return mapPage(page, ({ id }) => id);
}
