import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import type { Delivery, RecoverEndpointInput } from '../../client/hookwright.ts';
import { CommandError } from './command-error.ts';
import { ATTEMPT_COLUMNS, DELIVERY_COLUMNS } from './delivery-columns.ts';
import { moment } from './option-values.ts';
import { type Extent, printFirst, searchOption, withExtent } from './print-first.ts';
import { printRequest } from './print-request.ts';
import { type Remote, remoteAction, remoteCommand } from './remote-command.ts';

const STATUSES: Delivery['status'][] = ['pending', 'delivering', 'failed', 'delivered', 'abandoned'];

interface LogOptions extends Extent {
  search?: string;
  endpoint?: string;
  status?: Delivery['status'];
  event?: string;
  type?: string;
  since?: string;
  until?: string;
  follow?: boolean;
}

async function log(remote: Remote, id: string | undefined, options: LogOptions): Promise<void> {
  const { client, output } = remote;
  const { search, endpoint, status, event, type, since, until, follow } = options;
  const query = { q: search, endpointId: endpoint, status, eventId: event, eventType: type, since, until };
  if (id !== undefined) {
    if (follow || Object.values(query).some(Boolean)) {
      throw new CommandError('Give either a delivery, or filters and --follow.');
    }
    await output.record(await client.getDelivery(id));
    await output.table(client.listAttempts(id, { limit: 200 }), ATTEMPT_COLUMNS);
    return;
  }
  if (!follow)
    return printFirst(
      output,
      options,
      (page) => client.listDeliveries({ ...query, ...page }),
      DELIVERY_COLUMNS,
    );
  await (await import('./follow-log.ts')).followLog(remote, query, options.all ? Infinity : options.limit);
}

function withTimeRange(command: Command): Command {
  return command
    .option('--since <time>', 'events received since a time, or a while ago, like 2h', moment)
    .option('--until <time>', 'events received until then', moment);
}

export function addDeliveryCommands(program: Command): void {
  const command = (usage: string, description: string, ...examples: string[]): Command =>
    remoteCommand(program, usage, description, { tenant: true, examples });

  const examples = ['log --status failed --since 2h', 'log --follow --endpoint ENDPOINT_ID'];
  withTimeRange(
    withExtent(
      command('log [delivery-id]', 'show the delivery log, or a delivery and its attempts', ...examples),
    ),
  )
    .option('-f, --follow', 'go on to show each change, until Ctrl-C')
    .addOption(searchOption().conflicts('follow'))
    .option('--endpoint <id>', 'only this endpoint')
    .addOption(new Option('--status <status>', 'only this status').choices(STATUSES))
    .option('--event <id>', 'only this event')
    .option('--type <type>', 'only this event type')
    .action(remoteAction(log));

  command(
    'request <delivery-id> [attempt-id]',
    "show what an attempt sent, by default the delivery's latest",
    'request DELIVERY_ID --body > sent.json',
  )
    .option('--body', 'print only the body')
    .action(remoteAction(printRequest));

  for (const [name, description, call] of [
    ['replay', 'send deliveries again, with a fresh set of attempts', 'replayDelivery'],
    ['retry', "make failed deliveries' next attempts now", 'retryDelivery'],
  ] as const) {
    command(`${name} <delivery-ids...>`, description).action(
      remoteAction(async ({ client, output }, ids: string[]) => {
        for (const id of ids) {
          await client[call](id).then(
            (answer) => output.result(`Queued ${id}.`, { id, ...answer }),
            (error: Error) => output.fail(error, id),
          );
        }
      }),
    );
  }

  withTimeRange(
    command(
      'recover <endpoint-id>',
      'send an endpoint what it missed or abandoned, make its waiting retries now, and end a hold',
      'recover ENDPOINT_ID --since 1d --wait',
    ),
  )
    .option('--include-given-up', 'also restart what was abandoned on purpose (the default)')
    .option('--no-include-given-up', 'leave alone what was abandoned on purpose')
    .option('--wait', 'return only when all is queued')
    .action(
      remoteAction(
        async (
          { client, output },
          id: string,
          { wait, ...asked }: RecoverEndpointInput & { wait?: boolean },
        ) => {
          let endpoint = await client.recoverEndpoint(id, asked);
          while (wait && endpoint.recovering) endpoint = await sleep(300).then(() => client.getEndpoint(id));
          const state = endpoint.recovering ? 'The recovery has begun.' : 'All is queued.';
          await output.answer(`${state} To watch it: hookwright log --follow --endpoint ${id}`, endpoint);
        },
      ),
    );
}
