import type { Session } from '../db/database.ts';

/** Both names are quoted for SQL. */
export interface SealedColumn {
  table: string;
  column: string;
}

/** The schema may hold another application's tables too. A test holds this list to the migrations. */
export const TABLES_WITH_SECRETS = ['endpoints', 'held_requests', 'sources'];

/** Every column that holds what `Keyring.seal` made is named `sealed_*`, so none can be forgotten. */
export function findSealedColumns(db: Session): Promise<SealedColumn[]> {
  return db.sql(
    `select quote_ident(relname) as table, quote_ident(attname) as column
     from pg_attribute join pg_class on pg_class.oid = attrelid
     where relnamespace = (select oid from pg_namespace where nspname = current_schema())
       and relname = any($1) and starts_with(attname, 'sealed_') and not attisdropped
     order by relname, attname`,
    [TABLES_WITH_SECRETS],
  );
}

/** The SQL condition for a value that none of the keys whose ids are bound as $1 has sealed. */
export function sealedByOtherKey({ column }: SealedColumn): string {
  return `split_part(${column}, '.', 1) <> all($1)`;
}

export async function holdsOtherKeys(db: Session, keyIds: string[]): Promise<boolean> {
  for (const sealed of await findSealedColumns(db)) {
    const rows = await db.sql(`select from ${sealed.table} where ${sealedByOtherKey(sealed)} limit 1`, [
      keyIds,
    ]);
    if (rows.length > 0) return true;
  }
  return false;
}
