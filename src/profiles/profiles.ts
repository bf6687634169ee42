import { custas } from './custas.ts';
import type { Profile } from './profile.ts';

export const PROFILE_NAMES = ['custas'] as const;

export type ProfileName = (typeof PROFILE_NAMES)[number];

export const PROFILES: Record<ProfileName, Profile> = { custas };
