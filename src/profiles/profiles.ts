import { custas } from './custas.ts';
import { kustomer } from './kustomer.ts';
import type { Profile } from './profile.ts';
import { standard } from './standard.ts';

export const PROFILE_NAMES = ['custas', 'kustomer', 'standard'] as const;

export type ProfileName = (typeof PROFILE_NAMES)[number];

export const PROFILES: Record<ProfileName, Profile> = { custas, kustomer, standard };

export const DEFAULT_PROFILE: ProfileName = 'custas';

export type Persistence = Pick<Profile, 'retrySchedule' | 'failureLimit' | 'stopsAtGone'>;

/** How long an endpoint is tried. One behind a source takes only its signatures from the source's profile. */
export function persistenceOf(profile: ProfileName, hasSource: boolean): Persistence {
  return PROFILES[hasSource ? DEFAULT_PROFILE : profile];
}
