import { Conditions } from '../db/conditions.ts';
import type { Session } from '../db/database.ts';
import { FEW, type IndexPrefix, pinIndex, sparsest } from '../db/index-walk.ts';
import { type Entry, findText, type ReadOn, type SearchBudget } from './find-text.ts';

export interface EventSearch {
  tenantKey: number;
  type?: string | undefined;
  subject?: string | undefined;
  sourceId?: string | undefined;
  since?: Date | undefined;
  until?: Date | undefined;
  cursor?: [time: number, key: number] | undefined;
}

export interface EventPlace {
  key: number;
  time: number;
}

export interface FoundEvent extends EventPlace {
  /** The size of its payload. */
  bytes: number;
}

const TIME = `round(date_part('epoch', received_at) * 1000) as time`;
const BYTES = `octet_length(data) + coalesce(octet_length(changes), 0) + coalesce(octet_length(client), 0)
  + coalesce(octet_length(subjects::text), 0) as bytes`;

/** `until` and the cursor as one bound, since an index starts from only one. */
function upTo({ until, cursor }: EventSearch): Conditions {
  const [time, key] =
    until && !(cursor && cursor[0] <= until.getTime())
      ? [until, Number.MAX_SAFE_INTEGER]
      : [cursor && new Date(cursor[0]), cursor?.[1]];
  return new Conditions().add((at, before) => `(received_at, key) < (${at}, ${before})`, time, key);
}

function walk(where: Conditions, prefix: IndexPrefix): string {
  const column = pinIndex(where, prefix);
  return `from events where ${where} order by ${column} desc, received_at desc, events.key desc`;
}

interface Plan {
  /** Every filter but the times, as one condition that no index fits. */
  matches(where: Conditions): string;
  /** The rest of a query that reads all that can match, newest first. */
  from(where: Conditions): string;
}

/** Nothing, if no event can match. */
async function planSearch(db: Session, search: EventSearch): Promise<Plan | undefined> {
  const { tenantKey, type, subject, sourceId } = search;
  const [source] = sourceId
    ? await db.sql<{ key: number }>('select key from sources where tenant_key = $1 and id = $2', [
        tenantKey,
        sourceId,
      ])
    : [];
  if (sourceId && !source) return undefined;

  const matches = (where: Conditions): string => {
    const filters = [
      `tenant_key = ${where.bind(tenantKey)}`,
      type === undefined || `type = ${where.bind(type)}`,
      subject === undefined || `subjects @> ${where.bind([subject])}`,
      !source || `source_key = ${where.bind(source.key)}`,
    ];
    return `(${filters.join(' and ')}) is true`;
  };

  const tagged =
    subject === undefined
      ? undefined
      : await db.sql<{ key: string }>(`select key from events where subjects @> $1 limit ${FEW + 1}`, [
          [subject],
        ]);
  if (tagged && tagged.length <= FEW) {
    const from = (where: Conditions): string => {
      const keys = where.bind(tagged.map(({ key }) => key));
      // Another tenant's events must not even lend their times to a cursor.
      where.add((tenant) => `tenant_key = ${tenant}`, tenantKey);
      return `from (select * from events where key = any(${keys}) offset 0) events where ${where}
        order by received_at desc, events.key desc`;
    };
    return { matches, from };
  }
  const own: IndexPrefix = type === undefined ? { tenant_key: tenantKey } : { tenant_key: tenantKey, type };
  const prefix = await sparsest(source ? [{ source_key: source.key }, own] : [own], async (candidate) => {
    const probe = upTo(search);
    const query = `select ${TIME} ${walk(probe, candidate)} offset ${FEW} limit 1`;
    return (await db.sql<{ time: number }>(query, probe.parameters))[0]?.time;
  });
  return { matches, from: (where) => walk(where, prefix) };
}

async function readPlaces<Row extends EventPlace>(
  db: Session,
  { since }: EventSearch,
  rest: string,
  where: Conditions,
  count: number,
): Promise<Row[]> {
  const query = `select key::float8, ${TIME}, ${rest} limit ${where.bind(count)}`;
  const rows = await db.sql<Row>(query, where.parameters);
  return rows.filter(({ time }) => !since || time >= since.getTime());
}

/** The newest `count` events that match. Call it inside `withoutScans`. */
export async function searchEvents(db: Session, search: EventSearch, count: number): Promise<FoundEvent[]> {
  const plan = await planSearch(db, search);
  if (!plan) return [];
  const where = upTo(search);
  where.add((start) => `(received_at < ${start} or ${plan.matches(where)})`, search.since ?? '-infinity');
  return readPlaces(db, search, `${BYTES} ${plan.from(where)}`, where, count);
}

async function openEntries(db: Session, search: EventSearch): Promise<ReadOn<EventPlace & Entry>> {
  const plan = await planSearch(db, search);
  return async (after, size) => {
    if (!plan) return [];
    const where = upTo(after ? { ...search, cursor: [after.time, after.key] } : search);
    const eventKey = `case when ${plan.matches(where)} then key::float8 end as "eventKey"`;
    return readPlaces(db, search, `${eventKey} ${plan.from(where)}`, where, size);
  };
}

/** The same for those that also hold a text, as far as one page's budget reaches. */
export async function searchEventsForText(
  db: Session,
  search: EventSearch,
  sought: string,
  count: number,
  budget?: SearchBudget,
): Promise<{ found: FoundEvent[]; reached: EventPlace | undefined }> {
  const { found, reached } = await findText(db, sought, count, () => openEntries(db, search), budget);
  const measured = await db.sql<FoundEvent>(`select key::float8, ${BYTES} from events where key = any($1)`, [
    found.map(({ key }) => key),
  ]);
  const sizes = new Map(measured.map(({ key, bytes }) => [key, bytes]));
  return { found: found.map(({ key, time }) => ({ key, time, bytes: sizes.get(key) ?? 0 })), reached };
}
