import { audit } from '../audit/audit.ts';
import { changesBetween, type Fields, given } from '../audit/changes.ts';
import type { Context } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { inTransaction } from '../engine/engine.ts';
import { conflict, invalid, notFound } from '../errors/refusal.ts';
import { isBuiltIn } from '../profiles/built-ins.ts';
import { type Profile, wireDifference } from '../profiles/profile.ts';
import { readLocked } from './find-profiles.ts';
import { loadProfileUse, usersInWords } from './profile-use.ts';

/** They are listed whole, and offered in one form. */
const MOST_PROFILES = 100;

/** Until the transaction ends, nothing else changes it or begins to use it. */
async function lockProfile(db: Session, name: string): Promise<Profile> {
  const profile = await readLocked(db, name, 'for update');
  if (!profile) throw notFound('profile');
  return profile;
}

async function refuseIfUsed(db: Session, name: string, advice: string, field?: string): Promise<void> {
  const users = usersInWords((await loadProfileUse(db))(name));
  if (users) throw conflict('profile_in_use', `${name} is used by ${users}, so ${advice}`, field);
}

function auditedFields({ definition }: Profile): Fields {
  const { headers, signature, ...others } = definition;
  const parts = Object.entries({ headers, signature }).flatMap(([field, members]) =>
    Object.entries(members).map(([name, value]) => [`${field}.${name}`, value]),
  );
  return { ...others, ...Object.fromEntries(parts) };
}

const rowOf = ({ name, definition }: Profile): unknown[] => [
  name,
  JSON.stringify(definition),
  Math.round(definition.timeoutSeconds * 1000),
];

/** Adds a profile, or replaces the one of its name. With `onlyNew` it refuses to replace. */
export function saveProfile(context: Context, profile: Profile, { onlyNew = false } = {}): Promise<void> {
  const { name } = profile;
  return inTransaction(context, async (tx) => {
    // The update changes no row, and locks the one that is there against a deletion.
    const [added] = await tx.db.sql(
      `insert into profiles (name, definition, timeout_ms) values ($1, $2, $3)
       on conflict (name) do update set definition = '' where false returning name`,
      rowOf(profile),
    );
    if (!added && onlyNew)
      throw conflict('profile_exists', `There is a profile named ${name} already.`, 'name');
    if (!added) return updateProfile(tx, name, () => profile);
    if ((await tx.db.sql('select from profiles')).length > MOST_PROFILES)
      throw conflict('profile_limit_reached', `There may be at most ${MOST_PROFILES} profiles of your own.`);
    await audit(tx, 'profile.create', { id: name, name }, given(auditedFields(profile)));
  });
}

/** `make` is called under the lock, after the context's precondition. */
export function updateProfile(context: Context, name: string, make: () => Profile): Promise<void> {
  return inTransaction(context, async (tx) => {
    const before = await lockProfile(tx.db, name);
    await tx.precondition?.(tx.db);
    const after = make();
    const field = wireDifference(before, after);
    const advice = 'what it sends is fixed. Define another profile, and move its endpoints to that.';
    if (field) await refuseIfUsed(tx.db, name, advice, field);
    await tx.db.sql('update profiles set definition = $2, timeout_ms = $3 where name = $1', rowOf(after));
    await audit(
      tx,
      'profile.update',
      { id: name, name },
      changesBetween(auditedFields(before), auditedFields(after)),
    );
  });
}

export async function deleteProfile(context: Context, name: string): Promise<void> {
  if (isBuiltIn(name)) throw invalid('name', `${name} is built in. To stop offering it, set PROFILES.`);
  return inTransaction(context, async (tx) => {
    const profile = await lockProfile(tx.db, name);
    await refuseIfUsed(tx.db, name, "it can't be deleted.");
    await tx.db.sql('delete from profiles where name = $1', [name]);
    await audit(tx, 'profile.delete', { id: name, name }, changesBetween(auditedFields(profile), {}));
  });
}
