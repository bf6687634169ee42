import type { Command } from 'commander';
import { addDeliveryCommands } from './delivery-commands.ts';
import { addEndpointCommands } from './endpoint-commands.ts';
import { addEventCommands } from './event-commands.ts';
import { addKeyCommands } from './key-commands.ts';
import { addListenCommand } from './listen-command.ts';
import { addOrganizationCommands } from './organization-commands.ts';

/** The commands that call the API. These files only declare them: the client loads when one runs. */
export function addRemoteCommands(program: Command): void {
  program.commandsGroup('Calling the API, with HOOKWRIGHT_URL and HOOKWRIGHT_KEY:');
  addOrganizationCommands(program);
  addKeyCommands(program);
  addEndpointCommands(program);
  addEventCommands(program);
  addDeliveryCommands(program);
  addListenCommand(program);
}
