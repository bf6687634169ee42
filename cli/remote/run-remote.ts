import { Hookwright, HookwrightError } from '../../client/hookwright.ts';
import { CommandError } from './command-error.ts';
import { Output } from './output.ts';
import type { Remote } from './remote-command.ts';

/** Someone is waiting, so a command gives up within about a second if nothing answers. */
const RETRIES = 2;

export async function runRemote(
  { json = false, tenant }: { json?: boolean; tenant?: string },
  action: (remote: Remote) => Promise<void>,
): Promise<void> {
  const output = new Output(json);
  try {
    await action({
      client: new Hookwright({ tenantId: tenant?.trim() || undefined, retries: RETRIES }),
      output,
    });
  } catch (error) {
    if (!(error instanceof HookwrightError || error instanceof CommandError)) throw error;
    output.fail(error);
  }
}
