import { type Command, Option } from 'commander';
import type { Hookwright } from '../../client/hookwright.ts';
import type { Output } from './output.ts';

/** What a command that calls the API works with. */
export interface Remote {
  client: Hookwright;
  output: Output;
}

interface Kind {
  /** It acts as one tenant, which the admin token must name. */
  tenant?: boolean;
  examples?: string[];
}

const SETTINGS = `
Settings:
  HOOKWRIGHT_URL  where the API is (default: http://127.0.0.1:8080)
  HOOKWRIGHT_KEY  an API key, or the admin token`;

/** Declares a command that calls the API. Give it its action with `remoteAction`. */
export function remoteCommand(parent: Command, usage: string, description: string, kind: Kind = {}): Command {
  const command = parent
    .command(usage)
    .description(description)
    .option('--json', 'print JSON, one object a line');
  if (kind.tenant) {
    command.addOption(
      new Option('--tenant <id>', 'with the admin token: the tenant to act as').env('HOOKWRIGHT_TENANT'),
    );
  }
  const examples = kind.examples?.map((example) => `\n  hookwright ${example}`).join('');
  return command.addHelpText('after', `${examples ? `\nExamples:${examples}\n` : ''}${SETTINGS}`);
}

/**
 * An action that gets the client, then the command's arguments and options. A `HookwrightError` or a
 * `CommandError` from it is printed as a sentence, and makes the exit code 1.
 */
export function remoteAction<Args extends unknown[]>(
  action: (remote: Remote, ...args: Args) => Promise<void>,
): (this: Command, ...args: Args) => Promise<void> {
  return async function (...args) {
    const { runRemote } = await import('./run-remote.ts');
    const { json, tenant, ...own } = this.opts();
    // Without the two that are dealt with here, an action can pass its options on to the API.
    const passed = args.map((argument) => (argument === this.opts() ? own : argument)) as Args;
    await runRemote({ json, tenant }, (remote) => action(remote, ...passed));
  };
}
