import { type Command, Option } from 'commander';
import type { ListEventsQuery, PublishEventInput } from '../../client/hookwright.ts';
import { CommandError } from './command-error.ts';
import { confirm } from './confirm.ts';
import { count, list, moment } from './option-values.ts';
import { type Extent, printFirst, searchOption, withExtent } from './print-first.ts';
import { type Remote, remoteAction, remoteCommand } from './remote-command.ts';

type PublishOptions = Pick<PublishEventInput, 'id' | 'occurredAt' | 'orderingKey' | 'subjects'> & {
  changes?: string;
  idempotencyKey?: string;
  file?: string;
  fromLine?: number;
};

async function publish(
  remote: Remote,
  type: string | undefined,
  data: string | undefined,
  options: PublishOptions,
): Promise<void> {
  const { file, fromLine, changes, idempotencyKey, ...fields } = options;
  if (file !== undefined && type === undefined) {
    return (await import('./publish-file.ts')).publishFile(remote, file, fromLine ?? 1);
  }
  if (type === undefined || data === undefined || file !== undefined || fromLine) {
    throw new CommandError("Give either a type and its data, like member.created '{}', or --file FILE.");
  }
  const { readJsonArgument } = await import('./json-argument.ts');
  const receipt = await remote.client.publishEvent(
    {
      ...fields,
      type,
      data: await readJsonArgument('The data', data),
      changes: changes === undefined ? undefined : await readJsonArgument('--changes', changes),
    },
    { idempotencyKey },
  );
  const { id, duplicate, deliveries } = receipt;
  await remote.output.answer(
    duplicate ? `${id} had been published already.` : `Published ${id}. Deliveries queued: ${deliveries}.`,
    receipt,
  );
}

async function erase({ client, output }: Remote, subject: string, { yes }: { yes?: true }): Promise<void> {
  await confirm(`Erase every event about ${subject}?`, yes);
  const result = await client.eraseSubject({ subject });
  await output.answer(`Events erased: ${result.erased}. Spared: ${result.spared}.`, result);
}

export function addEventCommands(program: Command): void {
  remoteCommand(program, 'publish', 'publish an event, or a JSON Lines file of them', {
    tenant: true,
    examples: [`publish member.created '{"memberId":"m_1"}'`, 'publish --file events.jsonl'],
  })
    .argument('[type]', 'a name from the catalog')
    .argument('[data]', 'a JSON object, @FILE, or - for the standard input')
    .option('--id <id>', 'makes it safe to publish again')
    .option('--idempotency-key <key>', 'the same, while Hookwright chooses the id')
    .option('--occurred-at <time>', 'when it happened', moment)
    .option('--ordering-key <key>', 'for ordered endpoints')
    .option('--subjects <ids>', 'whom or what it is about', list)
    .option('--changes <json>', 'what changed: JSON or @FILE')
    .addOption(
      new Option(
        '-f, --file <file>',
        'one event a line, as the API takes it; - for the standard input',
      ).conflicts(['id', 'idempotencyKey', 'occurredAt', 'orderingKey', 'subjects', 'changes']),
    )
    .option('--from-line <number>', 'go on from this line of the file', count)
    .action(remoteAction(publish));

  remoteCommand(program, 'erase <subject>', 'erase the content of every event about a subject', {
    tenant: true,
  })
    .option('-y, --yes', "don't ask first")
    .action(remoteAction(erase));

  const events = program.command('events').description('look at events, and at the catalog of their types');

  withExtent(remoteCommand(events, 'list', 'list them', { tenant: true }))
    .addOption(searchOption())
    .option('--type <type>', 'only this type')
    .option('--subject <id>', 'only those about this subject')
    .option('--since <time>', 'received since a time, or a while ago, like 2h', moment)
    .option('--until <time>', 'received until then', moment)
    .action(
      remoteAction(
        ({ client, output }, { all, search, ...query }: Extent & ListEventsQuery & { search?: string }) =>
          printFirst(
            output,
            { all, limit: query.limit },
            (page) => client.listEvents({ ...query, ...page, q: search }),
            {
              RECEIVED: ({ receivedAt }) => receivedAt,
              ID: ({ id }) => id,
              TYPE: ({ type }) => type,
              SUBJECTS: ({ subjects }) => subjects,
            },
          ),
      ),
    );

  remoteCommand(events, 'show <id>', "show one, and why each endpoint got it or didn't", { tenant: true })
    .option('--source <id>', 'the source that it came from')
    .action(
      remoteAction(async ({ client, output }, id: string, { source }: { source?: string }) =>
        output.record(await client.getEvent(id, { sourceId: source })),
      ),
    );

  remoteCommand(events, 'types', 'list the event types').action(
    remoteAction(({ client, output }) =>
      printFirst(output, { limit: Infinity }, (page) => client.listEventTypes(page), {
        NAME: ({ name }) => name,
        DESCRIPTION: ({ description }) => description,
      }),
    ),
  );
}
