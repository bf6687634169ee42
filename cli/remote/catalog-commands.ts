import type { Command } from 'commander';
import { printFirst } from './print-first.ts';
import { remoteAction, remoteCommand } from './remote-command.ts';

/** The commands under `catalog` that call the API. */
export function addCatalogCommands(catalog: Command): void {
  remoteCommand(
    catalog,
    'retire <type>',
    'let nobody publish a type, or newly subscribe to it (admin token)',
  ).action(
    remoteAction(async ({ client, output }, name: string) => {
      await client.retireEventType(name);
      await output.result(`Retired ${name}.`, { name, retired: true });
    }),
  );

  remoteCommand(catalog, 'list-retired', 'list the retired types (admin token)').action(
    remoteAction(({ client, output }) =>
      printFirst(output, { limit: Infinity }, (page) => client.listRetiredEventTypes(page), {
        NAME: ({ name }) => name,
        RETIRED: ({ updatedAt }) => updatedAt,
        DESCRIPTION: ({ description }) => description,
      }),
    ),
  );

  remoteCommand(catalog, 'restore <type>', 'bring a retired type back as it was (admin token)').action(
    remoteAction(async ({ client, output }, name: string) =>
      output.answer(`${name} is in the catalog.`, await client.restoreEventType(name)),
    ),
  );
}
