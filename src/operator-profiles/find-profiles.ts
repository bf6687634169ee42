import type { Actor } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { conflict, invalid, notFound } from '../errors/refusal.ts';
import { BUILT_IN_NAMES, isBuiltIn } from '../profiles/built-ins.ts';
import { type Profile, profileOf, wireDifference } from '../profiles/profile.ts';
import type { Settings } from '../settings/settings-schema.ts';

export interface ProfileServices {
  db: Session;
  settings: Pick<Settings, 'BRAND' | 'PROFILES'>;
}

/** In the order of `names`, without those that are not defined. Built-ins cost no query. */
export async function findProfiles(
  { db, settings }: { db: Session; settings?: Pick<Settings, 'BRAND'> },
  names: readonly string[],
): Promise<Profile[]> {
  const rows = names.every(isBuiltIn)
    ? []
    : await db.sql<{ name: string; definition: string }>(
        'select name, definition from profiles where name = any($1)',
        [names],
      );
  const stored = new Map(rows.map(({ name, definition }) => [name, definition]));
  return [...new Set(names)]
    .filter((name) => isBuiltIn(name) || stored.has(name))
    .map((name) => profileOf(name, stored.get(name), settings?.BRAND));
}

export async function requireProfile(services: ProfileServices, name: string): Promise<Profile> {
  const [profile] = await findProfiles(services, [name]);
  if (!profile) throw notFound('profile');
  return profile;
}

/** The built-ins, and then the operator's. */
export async function allProfiles({ db, settings }: ProfileServices): Promise<Profile[]> {
  const rows = await db.sql<{ name: string; definition: string }>(
    'select name, definition from profiles order by name',
  );
  return [
    ...BUILT_IN_NAMES.map((name) => profileOf(name, null, settings.BRAND)),
    ...rows.map(({ name, definition }) => profileOf(name, definition)),
  ];
}

export const defaultProfileName = ({ PROFILES }: ProfileServices['settings']): string =>
  PROFILES?.[0] ?? BUILT_IN_NAMES[0];

export const whyNoDefault = (settings: ProfileServices['settings']): string =>
  `The operator has yet to define the default profile, ${defaultProfileName(settings)}.`;

export const isOffered = ({ PROFILES }: ProfileServices['settings'], name: string): boolean =>
  PROFILES?.includes(name) ?? true;

/** Those that tenants may choose, the default first. */
export function offeredProfiles(services: ProfileServices): Promise<Profile[]> {
  const { PROFILES } = services.settings;
  return PROFILES ? findProfiles(services, PROFILES) : allProfiles(services);
}

/** The operator may also choose one that isn't offered, such as an old format that only imported endpoints keep. */
export async function chooseProfile(
  context: ProfileServices & { actor: Actor },
  chosen?: string,
): Promise<Profile> {
  const { settings, actor } = context;
  const name = chosen ?? defaultProfileName(settings);
  const isOperator = actor.kind === 'admin';
  const [profile] = isOperator || isOffered(settings, name) ? await findProfiles(context, [name]) : [];
  if (profile) return profile;
  const choices = await (isOperator ? allProfiles(context) : offeredProfiles(context));
  if (chosen === undefined || choices.length === 0) throw invalid('profile', whyNoDefault(settings));
  throw invalid('profile', `profile must be one of ${choices.map((choice) => choice.name).join(', ')}.`);
}

/** One of the operator's, whose row stays locked until the transaction ends. */
export async function readLocked(
  db: Session,
  name: string,
  lock: 'for share' | 'for update',
): Promise<Profile | undefined> {
  const [row] = await db.sql<{ definition: string }>(
    `select definition from profiles where name = $1 ${lock}`,
    [name],
  );
  return row && profileOf(name, row.definition);
}

/** For whatever begins to use a profile. Until the transaction ends, it stays as it was when it was checked against. */
export async function holdProfile(db: Session, profile: Profile): Promise<void> {
  const { name } = profile;
  if (isBuiltIn(name)) return;

  const stored = await readLocked(db, name, 'for share');
  if (!stored || wireDifference(profile, stored))
    throw conflict('profile_changed', `The profile ${name} has just been changed. Try again.`, 'profile');
}

/** A tenant may go on seeing a profile that it uses, though it is not offered. */
export async function profileInUse(
  services: ProfileServices,
  tenantKey: number,
  name: string | undefined,
): Promise<Profile | undefined> {
  const users = await services.db.sql(
    `select from endpoints where tenant_key = $1 and profile = $2 and deleted_at is null
     union all select from sources where tenant_key = $1 and profile = $2 and deleted_at is null limit 1`,
    [tenantKey, name],
  );
  return name && users.length > 0 ? requireProfile(services, name) : undefined;
}
