import { MAX as LAST_UUID } from 'uuid';
import { z } from 'zod';
import { ACTOR_KINDS, ENVIRONMENTS, type TenantRef } from '../context/context.ts';
import { Conditions } from '../db/conditions.ts';
import type { Session } from '../db/database.ts';
import { type IndexPrefix, pinIndex, withoutScans } from '../db/index-walk.ts';
import { mapPage, type Page, pageFields, toPage } from '../input/page.ts';
import { text } from '../input/text.ts';
import { time } from '../input/time.ts';
import { ACTIONS, TARGET_TYPES, TENANT_ACTIONS, targetTypeOf } from './actions.ts';
import { type AdminAuditEntry, type AuditEntry, loadEntries } from './entry-view.ts';

/** A page ends at this size, or when it has looked at this many entries. */
export const MAX_PAGE_BYTES = 2 ** 20;
export const MOST_LOOKED_AT = 5000;

/** Ids are stored as text, yet a UUID is the same in any letter case. */
const anyId = text(256).overwrite((id) => (z.regexes.guid.test(id) ? id.toLowerCase() : id));

const sharedFilters = {
  targetId: anyId.optional(),
  actorKind: z.enum(ACTOR_KINDS).optional(),
  actorId: anyId.optional(),
  actorName: text(256).optional().describe("A key's name, or a portal link's `user`, exactly."),
  since: time.optional(),
  until: time.optional(),
  ...pageFields(z.tuple([time, z.guid()])),
};

export const auditQuery = z.strictObject({
  action: z.enum(TENANT_ACTIONS).optional(),
  targetType: z.enum([...new Set(TENANT_ACTIONS.map(targetTypeOf))]).optional(),
  ...sharedFilters,
});

export const adminAuditQuery = z.strictObject({
  organizationId: z.guid().optional(),
  environment: z.enum(ENVIRONMENTS).optional(),
  action: z.enum(ACTIONS).optional(),
  targetType: z.enum(TARGET_TYPES).optional(),
  ...sharedFilters,
});

type Search = z.output<typeof adminAuditQuery> & { tenantKey?: number };

const COLUMNS = {
  tenantKey: 'tenant_key',
  organizationId: 'organization_id',
  environment: 'environment',
  action: 'action',
  targetType: "split_part(action, '.', 1)",
  targetId: 'target_id',
  actorKind: 'actor_kind',
  actorId: 'actor_id',
  actorName: 'actor_name',
} as const;
type Filter = keyof typeof COLUMNS;

/**
 * A search walks the first whose filters it has, or else all entries. A tenant's come first, so that not even
 * its cursor tells of another's entry.
 */
const INDEXES: Filter[][] = [
  ['tenantKey', 'targetId'],
  ['tenantKey', 'action'],
  ['tenantKey'],
  ['targetId'],
  ['actorId'],
  ['actorName'],
  ['organizationId'],
  ['action'],
];

interface Seen {
  id: string;
  at: string;
  /** Its place in the walk, from 1. */
  place: number;
  matches: boolean;
  bytes: number;
}

export async function listAuditLog(
  db: Session,
  tenant: TenantRef,
  query: z.output<typeof auditQuery>,
): Promise<Page<AuditEntry>> {
  const page = await listAdminAuditLog(db, { ...query, tenantKey: tenant.key });
  return mapPage(page, ({ id, at, actor, action, target, changes }) => ({
    id,
    at,
    actor,
    action,
    target,
    changes,
  }));
}

/** A page may be short, or even empty, before the end. */
export function listAdminAuditLog(db: Session, search: Search): Promise<Page<AdminAuditEntry>> {
  return withoutScans(db, async (tx) => {
    const seen = (await walk(tx, search)).filter(({ at }) => !search.since || new Date(at) >= search.since);
    let bytes = 0;
    const fitting = seen.filter((entry) => {
      bytes += entry.bytes;
      return bytes <= MAX_PAGE_BYTES && entry.place <= MOST_LOOKED_AT;
    });
    const page = toPage(seen, Math.min(search.limit, fitting.length), ({ at, id }) => [at, id]);
    const ids = page.data.filter(({ matches }) => matches).map(({ id }) => id);
    return { data: await loadEntries(tx, ids), nextCursor: page.nextCursor };
  });
}

/**
 * Gives the entries that match, and those that tell where the walk ends: any from before `since`, the last
 * that a page may look at, and the one after it.
 */
function walk(db: Session, search: Search): Promise<Seen[]> {
  const { until, cursor, since = '-infinity', limit } = search;
  const where = new Conditions();
  // One bound, since an index starts from only one.
  const start = cursor && !(until && until < cursor[0]) ? cursor : [until ?? 'infinity', LAST_UUID];
  where.add((at, id) => `(at, id) < (${at}, ${id})`, ...start);

  const index = INDEXES.find((filters) => filters.every((name) => search[name] !== undefined));
  const prefix =
    index && (Object.fromEntries(index.map((name) => [COLUMNS[name], search[name]])) as IndexPrefix);
  const order = `${prefix ? `${pinIndex(where, prefix)} desc, ` : ''}at desc, id desc`;

  const conditions = (Object.keys(COLUMNS) as Filter[])
    .filter((name) => search[name] !== undefined)
    .map((name) => `${COLUMNS[name]} = ${where.bind(search[name])}`);
  // A deleted organization's entries are still there until the retention job has run.
  conditions.push(
    '(organization_id is null or (select true from organizations where id = e.organization_id))',
  );

  return db.sql(
    `select id, to_json(at) as at, place, matches, bytes from (
       select id, at, (row_number() over ())::integer as place, (${conditions.join(' and ')}) is true as matches,
         octet_length(changes) + coalesce(octet_length(target_name), 0) as bytes
       from (select * from audit_entries where ${where} order by ${order} limit ${MOST_LOOKED_AT + 1}) e
     ) seen
     where matches or place >= ${MOST_LOOKED_AT} or seen.at < ${where.bind(since)} limit ${where.bind(limit + 1)}`,
    where.parameters,
  );
}
