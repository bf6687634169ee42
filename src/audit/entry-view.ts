import { z } from 'zod';
import { ACTOR_KINDS, ENVIRONMENTS } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { ACTIONS, TARGET_TYPES, targetTypeOf } from './actions.ts';

export const auditEntryView = z.object({
  id: z.uuid(),
  at: z.date(),
  actor: z.object({
    kind: z.enum(ACTOR_KINDS),
    id: z.string().nullable().describe("The key's id, or the browser session's."),
    name: z.string().nullable().describe("The key's name, or the portal link's `user`."),
  }),
  action: z.enum(ACTIONS),
  target: z.object({
    type: z.enum(TARGET_TYPES),
    id: z.string(),
    name: z.string().nullable().describe("As it was then. An endpoint's is its URL."),
  }),
  changes: z
    .record(
      z.string(),
      z.object({ before: z.unknown(), after: z.unknown(), cut: z.literal(true).optional() }),
    )
    .describe(
      '`{before, after}` by field. A secret reads `[hidden]`. With `cut`, a long value is there in part.',
    ),
});
export type AuditEntry = z.output<typeof auditEntryView>;

export const adminAuditEntryView = auditEntryView.extend({
  organization: z.object({ id: z.uuid(), name: z.string() }).nullable(),
  environment: z.enum(ENVIRONMENTS).nullable(),
  tenantId: z.string().nullable(),
});
export type AdminAuditEntry = z.output<typeof adminAuditEntryView>;

interface Row extends Omit<AdminAuditEntry, 'at' | 'target' | 'changes'> {
  at: string;
  target: Omit<AuditEntry['target'], 'type'>;
  changes: string;
}

/** Newest first. */
export async function loadEntries(db: Session, ids: string[]): Promise<AdminAuditEntry[]> {
  const rows = await db.sql<Row>(
    `select id, to_json(at) as at, json_build_object('kind', actor_kind, 'id', actor_id, 'name', actor_name) as actor,
       action, json_build_object('id', target_id, 'name', target_name) as target, changes,
       (select json_build_object('id', id, 'name', name) from organizations where id = e.organization_id) as organization,
       environment,
       (select id from tenants where organization_id = e.organization_id and environment = e.environment) as "tenantId"
     from (select * from audit_entries where id = any($1) offset 0) e order by e.at desc, e.id desc`,
    [ids],
  );
  return rows.map((row) => ({
    ...row,
    at: new Date(row.at),
    target: { type: targetTypeOf(row.action), ...row.target },
    changes: JSON.parse(row.changes),
  }));
}
