import type { Context } from '../context/context.ts';
import { invalid } from '../errors/refusal.ts';
import {
  allProfiles,
  findProfiles,
  isOffered,
  type ProfileServices,
  requireProfile,
} from '../operator-profiles/find-profiles.ts';
import { isBuiltIn } from '../profiles/built-ins.ts';
import type { Profile } from '../profiles/profile.ts';
import { SENDERS } from '../senders/built-in-senders.ts';
import { OWN_SCHEME, OWN_SCHEME_LABEL } from '../senders/definition.ts';
import { formatOfProfile, type SenderFormat, senderFormatOf } from '../senders/sender-format.ts';
import { readOwnScheme } from './scheme-input.ts';
import type { Source } from './source-entities.ts';
import type { NewSource } from './source-input.ts';

/** A source signs afresh with its sender's secret, which a sender with a private key doesn't share. */
async function hmacProfiles(services: ProfileServices): Promise<Profile[]> {
  return (await allProfiles(services)).filter(({ scheme }) => !scheme.algorithm.publicKeyOf);
}

/** Those that a tenant is shown. Standard Webhooks is nobody's brand, and many senders' format. */
export async function offeredSenders(services: ProfileServices): Promise<[name: string, label: string][]> {
  const profiles = (await hmacProfiles(services)).filter(
    ({ name }) => name === 'standard' || isOffered(services.settings, name),
  );
  return [
    ...[...SENDERS].map(([name, { label }]): [string, string] => [name, label]),
    ...profiles.map(({ name, definition }): [string, string] => [name, definition.label]),
  ];
}

/** PROFILES is about what the operator sends, so a source may have any built-in. */
export async function chooseFormat(
  context: Context,
  { profile: name, scheme }: Pick<NewSource, 'profile' | 'scheme'>,
): Promise<SenderFormat> {
  if (scheme && name) throw invalid('scheme', 'scheme stands in place of profile. Give only one of them.');
  if (scheme) return readOwnScheme(scheme);
  if (!name) throw invalid('profile', 'profile is required, or scheme for a sender that is not built in.');
  if (SENDERS.has(name)) return senderFormatOf(name);
  const isAllowed = isBuiltIn(name) || isOffered(context.settings, name) || context.actor.kind === 'admin';
  const profile = isAllowed && (await hmacProfiles(context)).find((candidate) => candidate.name === name);
  if (profile) return formatOfProfile(profile);
  const choices = (await offeredSenders(context)).map(([choice]) => choice);
  throw invalid(
    'profile',
    `profile must be one of ${choices.join(', ')}. For any other sender, give scheme.`,
  );
}

export async function formatOf(
  services: ProfileServices,
  { profile, scheme }: Pick<Source, 'profile' | 'scheme'>,
): Promise<SenderFormat> {
  if (profile === OWN_SCHEME || SENDERS.has(profile)) return senderFormatOf(profile, scheme);
  return formatOfProfile(await requireProfile(services, profile));
}

/** What a page calls a source's sender. A profile that no source uses any more may be gone. */
export async function senderLabel(services: ProfileServices, name: string): Promise<string> {
  if (name === OWN_SCHEME) return OWN_SCHEME_LABEL;
  return SENDERS.get(name)?.label ?? (await findProfiles(services, [name]))[0]?.definition.label ?? name;
}
