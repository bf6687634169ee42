import type { Command } from 'commander';
import type { CreatePortalLinkInput } from '../../client/hookwright.ts';
import { remoteAction, remoteCommand } from './remote-command.ts';

export function addPortalLinkCommand(program: Command): void {
  remoteCommand(program, 'portal-link', "make a link that opens a tenant's portal, once", {
    tenant: true,
    examples: ['portal-link --user anna@example.com --read-only'],
  })
    .option('--user <name>', 'who will use it, for the audit log')
    .option('--read-only', 'the session can change nothing')
    .action(
      remoteAction(async ({ client, output }, asked: CreatePortalLinkInput) => {
        const link = await client.createPortalLink(asked);
        await output.answer(link.url, link);
      }),
    );
}
