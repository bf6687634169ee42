import { Conditions } from '../db/conditions.ts';
import type { Session } from '../db/database.ts';
import { FEW, type IndexPrefix, pinIndex, sparsest } from '../db/index-walk.ts';

export interface EventSearch {
  tenantKey: number;
  type?: string | undefined;
  subject?: string | undefined;
  sourceId?: string | undefined;
  since?: Date | undefined;
  until?: Date | undefined;
  cursor?: [time: number, key: number] | undefined;
}

export interface FoundEvent {
  key: number;
  time: number;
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

/** The newest `count` events that match. Call it inside `withoutScans`. */
export async function searchEvents(db: Session, search: EventSearch, count: number): Promise<FoundEvent[]> {
  const { tenantKey, type, subject, sourceId, since } = search;
  const [source] = sourceId
    ? await db.sql<{ key: number }>('select key from sources where tenant_key = $1 and id = $2', [
        tenantKey,
        sourceId,
      ])
    : [];
  if (sourceId && !source) return [];

  const where = upTo(search);
  const filters = [
    `tenant_key = ${where.bind(tenantKey)}`,
    type === undefined || `type = ${where.bind(type)}`,
    subject === undefined || `subjects @> ${where.bind([subject])}`,
    !source || `source_key = ${where.bind(source.key)}`,
  ];
  where.add(
    (start) => `(received_at < ${start} or (${filters.join(' and ')}) is true)`,
    since ?? '-infinity',
  );

  const tagged =
    subject === undefined
      ? undefined
      : await db.sql<{ key: string }>(`select key from events where subjects @> $1 limit ${FEW + 1}`, [
          [subject],
        ]);
  let from: string;
  if (tagged && tagged.length <= FEW) {
    const keys = where.bind(tagged.map(({ key }) => key));
    from = `from (select * from events where key = any(${keys}) offset 0) events where ${where}
      order by received_at desc, events.key desc`;
  } else {
    const own: IndexPrefix = type === undefined ? { tenant_key: tenantKey } : { tenant_key: tenantKey, type };
    const prefix = await sparsest(source ? [{ source_key: source.key }, own] : [own], async (candidate) => {
      const probe = upTo(search);
      const query = `select ${TIME} ${walk(probe, candidate)} offset ${FEW} limit 1`;
      return (await db.sql<{ time: number }>(query, probe.parameters))[0]?.time;
    });
    from = walk(where, prefix);
  }
  const query = `select key::float8, ${TIME}, ${BYTES} ${from} limit ${where.bind(count)}`;
  const rows = await db.sql<FoundEvent>(query, where.parameters);
  return rows.filter(({ time }) => !since || time >= since.getTime());
}
