import type { Command } from 'commander';
import type { CreateApiKeyInput } from '../../client/hookwright.ts';
import { list } from './option-values.ts';
import { type Extent, printFirst, withExtent } from './print-first.ts';
import { remoteAction, remoteCommand } from './remote-command.ts';

export function addKeyCommands(program: Command): void {
  const keys = program.command('keys').description("manage an organization's API keys (admin token)");

  remoteCommand(keys, 'create <organization-id>', 'create one, and show it this once', {
    examples: ['keys create ORGANIZATION_ID --environment live --scopes webhooks:read,webhooks:write'],
  })
    .option('--environment <name>', 'test or live', 'test')
    .requiredOption(
      '--scopes <scopes>',
      'of events:write, webhooks:read, webhooks:write, org.permission.outbound_webhook',
      list,
    )
    .option('--name <name>', 'what the key is for')
    .action(
      remoteAction(async ({ client, output }, id: string, fields: CreateApiKeyInput) => {
        await output.record(await client.createApiKey(id, fields));
        if (!output.json) output.remark("Keep the key now: it can't be shown again.");
      }),
    );

  withExtent(remoteCommand(keys, 'list <organization-id>', 'list them')).action(
    remoteAction(({ client, output }, id: string, extent: Extent) =>
      printFirst(output, extent, (page) => client.listApiKeys(id, page), {
        ID: (key) => key.id,
        KEY: ({ hint }) => hint,
        ENVIRONMENT: ({ environment }) => environment,
        NAME: ({ name }) => name,
        SCOPES: ({ scopes }) => scopes,
      }),
    ),
  );

  remoteCommand(keys, 'revoke <organization-id> <key-id>', 'revoke one').action(
    remoteAction(async ({ client, output }, organizationId: string, id: string) => {
      await client.revokeApiKey(organizationId, id);
      await output.result(`Revoked ${id}.`, { id, revoked: true });
    }),
  );
}
