import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { CommandError } from './command-error.ts';
import { type Remote, remoteAction, remoteCommand } from './remote-command.ts';

const LOOK_EVERY_MS = 200;
/** Time for a ping that is ahead of it to hang, and then for its own attempt. */
const LONGEST_WAIT_MS = 30_000;

async function ping({ client, output }: Remote, id: string, { wait }: { wait?: boolean }): Promise<void> {
  const sent = await client.pingEndpoint(id);
  const advice = `To see how it went: hookwright log ${sent.deliveryId}`;
  if (!wait) return output.answer(`Queued. ${advice}`, sent);

  for (const deadline = Date.now() + LONGEST_WAIT_MS; Date.now() < deadline; await sleep(LOOK_EVERY_MS)) {
    const delivery = await client.getDelivery(sent.deliveryId);
    if (delivery.status === 'delivered')
      return output.answer(`The receiver answered ${delivery.responseStatus}.`, delivery);
    if (delivery.status === 'abandoned')
      throw new CommandError(delivery.lastError ?? 'The ping was given up before it was sent.');
  }
  throw new CommandError(`The ping has not ended after ${LONGEST_WAIT_MS / 1000} seconds. ${advice}`);
}

export function addPingCommand(program: Command): void {
  remoteCommand(program, 'ping <endpoint-id>', 'send an endpoint one signed ping, even while it is off', {
    tenant: true,
    examples: ['ping ENDPOINT_ID --wait'],
  })
    .option('--wait', "show the receiver's answer, and fail unless it is a 2xx")
    .action(remoteAction(ping));
}
