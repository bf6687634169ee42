import { type Hookwright, RawJson } from '../../client/hookwright.ts';
import { makeProfile, type Profile } from '../../src/profiles/profile.ts';
import { CommandError } from './command-error.ts';

/** As the server has it, so that this machine signs by the same definition. Without a name, the default. */
export async function fetchProfile(client: Hookwright, name: string | undefined): Promise<Profile> {
  const offered = async (): Promise<string[]> => (await client.listProfiles()).data.map((one) => one.name);
  const chosen = name ?? (await offered())[0] ?? 'default';
  const view = await client.getProfile(chosen).catch(async (error: { code?: string }) => {
    if (error.code !== 'not_found') throw error;
    throw new CommandError(`There is no profile ${chosen}. There is: ${(await offered()).join(', ')}.`);
  });
  return makeProfile(view.name, { ...view, body: RawJson.of(view.body).text });
}
