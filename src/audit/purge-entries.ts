import { Conditions } from '../db/conditions.ts';
import type { Session } from '../db/database.ts';
import { pinIndex, withoutScans } from '../db/index-walk.ts';

const BATCH_SIZE = 2000;

/** Removes the entries that are a year old, and those of deleted organizations. */
export async function purgeAuditEntries(db: Session): Promise<void> {
  await remove(
    db,
    new Conditions().add((age) => `at < now() - ${age}::interval`, '1 year'),
    'at',
  );
  // The ids come from the entries, one index lookup each: a late change can outlive its organization's deletion.
  const deleted = await withoutScans(db, (tx) =>
    tx.sql<{ id: string }>(
      `with recursive owners(id) as (
         (select organization_id from audit_entries order by organization_id limit 1)
         union all
         select (select organization_id from audit_entries where organization_id > owners.id order by 1 limit 1)
         from owners where id is not null
       )
       select id from owners where id is not null and (select true from organizations where id = owners.id) is null`,
    ),
  );
  for (const { id } of deleted) {
    const where = new Conditions();
    await remove(db, where, pinIndex(where, { organization_id: id }));
  }
}

async function remove(db: Session, where: Conditions, order: string): Promise<void> {
  const statement = `delete from audit_entries where id = any(array(
      select id from audit_entries where ${where} order by ${order} limit ${BATCH_SIZE} for update skip locked))
    returning id`;
  for (let removed = BATCH_SIZE; removed === BATCH_SIZE; ) {
    ({ length: removed } = await withoutScans(db, (tx) => tx.sql(statement, where.parameters)));
  }
}
