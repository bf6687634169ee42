import { escapeIdentifier } from 'pg';
import isLater from 'semver/functions/gt.js';
import type { Session } from '../db/database.ts';
import { MIGRATIONS, type NamedMigration } from '../db/migrations.ts';
import { StartupError } from '../errors/startup-error.ts';
import { ownRelease, type Release } from './release.ts';

/** How the first schema of the search path stands. Nothing behind it on the path is looked at. */
export interface SchemaState {
  role: string;
  /** Null if the path names none that exists and that the role may use. */
  schema: string | null;
  mayCreate: boolean;
  /** It means something only once Hookwright is installed. */
  ownsTables: boolean;
  encoding: string;
  isInstalled: boolean;
  /** Those that may run, newest first. */
  releases: Release[];
  pending: NamedMigration[];
  /** A newer release has migrated it. */
  isAhead: boolean;
  /** This release may run. */
  isReady: boolean;
}

export async function readSchemaState(db: Session): Promise<SchemaState> {
  const [place] = await db.sql(
    `select current_user as role, current_schema() as schema, current_setting('server_encoding') as encoding,
       coalesce(has_schema_privilege(current_schema(), 'create'), false) as "mayCreate",
       (select pg_has_role(relowner, 'usage') from pg_class where oid = to_regclass('installation')) as "ownsTables",
       exists(
         select from pg_attribute join pg_class c on c.oid = attrelid join pg_namespace n on n.oid = relnamespace
         where nspname = current_schema() and relname = 'installation' and attname = 'routines_checksum') as "isInstalled"`,
  );
  const found = place as Pick<
    SchemaState,
    'role' | 'schema' | 'encoding' | 'mayCreate' | 'ownsTables' | 'isInstalled'
  >;
  const rows = found.isInstalled
    ? await db.sql<{ name: string }>('select name from mikro_orm_migrations')
    : [];
  const applied = new Set(rows.map(({ name }) => name));
  const releases = applied.has('017-releases')
    ? await db.sql<Release>('select id, version from releases order by installed_at desc')
    : [];
  const own = ownRelease();
  const isNewer = ({ version }: Release): boolean => isLater(version, own.version);
  const pending = MIGRATIONS.filter(({ name }) => !applied.has(name));
  return {
    ...found,
    releases,
    pending,
    isAhead: applied.size > MIGRATIONS.length - pending.length || releases.some(isNewer),
    isReady: releases.some(({ id }) => id === own.id),
  };
}

/** Why this release may not run on a schema that is not ready, and what to do. */
export function notReady({ isAhead, isInstalled, schema, releases }: SchemaState): StartupError {
  if (isAhead) {
    const versions = [...new Set(releases.map(({ version }) => version))].join(' or ');
    return new StartupError(
      `A newer Hookwright has migrated this database, and this one (${ownRelease().version}) can no longer run on it.`,
      `Run version ${versions}. To go back further, restore a backup from before the upgrade.`,
    );
  }
  const what = isInstalled
    ? "The database's schema is not this version's."
    : `Hookwright is not in the schema ${schema ?? 'of this search_path'} yet.`;
  return new StartupError(what, 'Run `hookwright migrate` first.');
}

export function ownSchemaAdvice({ role }: SchemaState): string {
  const name = escapeIdentifier(role);
  return `Give Hookwright a schema of its own: create schema hookwright authorization ${name}; alter role ${name} set search_path = hookwright;`;
}

export function checkMayMigrate(state: SchemaState): void {
  const { encoding, schema, role, mayCreate } = state;
  if (encoding !== 'UTF8')
    throw new StartupError(`The database's encoding is ${encoding}.`, "Create it with ENCODING 'UTF8'.");
  if (state.isInstalled && !state.isReady && !state.ownsTables)
    throw new StartupError(
      `The role ${role} doesn't own Hookwright's tables.`,
      'Migrate as the role that does.',
    );
  if (mayCreate) return;
  throw new StartupError(
    schema
      ? `The role ${role} may not create in the schema ${schema}.`
      : `The search_path names no schema that the role ${role} may use.`,
    state.isInstalled ? 'Migrate as the role that owns it.' : ownSchemaAdvice(state),
  );
}
