import { type Command, InvalidArgumentError } from 'commander';
import type { UpdateSourceInput } from '../../client/hookwright.ts';
import type { CheckOptions } from './check-request.ts';
import { confirm } from './confirm.ts';
import { type Clearable, count, header, list, orCleared } from './option-values.ts';
import { type Extent, printFirst, withExtent } from './print-first.ts';
import { remoteAction, remoteCommand } from './remote-command.ts';

type SourceOptions = Clearable<
  Omit<UpdateSourceInput, 'scheme'> & { scheme?: string },
  'verifyToken' | 'subjectsFrom' | 'expectEventsEvery' | 'expectEventsDuring'
>;

const WEEK = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];

/** Like `mon-fri,sun 09:00-17:00 Europe/Oslo`. The API judges each part. */
function businessHours(text: string): UpdateSourceInput['expectEventsDuring'] {
  const [, days = '', from, to, timeZone] =
    /^([a-z][a-z, -]*) ([\d:.]+) ?- ?([\d:.]+) +(\S+)$/i.exec(text.trim()) ?? [];
  if (!from || !to || !timeZone)
    throw new InvalidArgumentError("It must be like 'mon-fri 09:00-17:00 Europe/Oslo'.");
  const spread = (range: string): string[] => {
    const [first = -1, last = -1] = range
      .split('-')
      .map((day) => WEEK.indexOf(day.slice(0, 3).toLowerCase()));
    return first < 0 || last < 0
      ? [range]
      : [...WEEK, ...WEEK].slice(first, first + ((last - first + 7) % 7) + 1);
  };
  return { days: list(days).flatMap(spread), from, to, timeZone };
}

const withSender = (command: Command): Command =>
  command
    .option(
      '--profile <name>',
      'the sender: stripe, github, shopify, slack, paddle, gitlab, twilio, meta, or a profile',
    )
    .option('--scheme <json>', 'in its place: how any other sender signs, or @FILE')
    .option('--secret <secret>', "the sender's secret");

const withFields = (command: Command): Command =>
  withSender(command)
    .option('--verify-token <token>', "for Meta's handshake")
    .option('--subjects-from <paths>', 'paths in the body by which events can be erased', list)
    .option('--expect-events-every <seconds>', 'raise an alert after this long a silence', count)
    .option(
      '--expect-events-during <hours>',
      "count only these, like 'mon-fri 09:00-17:00 Europe/Oslo'",
      businessHours,
    );

async function fieldsOf({ scheme, ...options }: SourceOptions): Promise<UpdateSourceInput> {
  const { readJsonArgument } = await import('./json-argument.ts');
  return {
    ...Object.fromEntries(Object.entries(options).map(([name, value]) => [name, orCleared(value)])),
    scheme: scheme === undefined ? undefined : await readJsonArgument('--scheme', scheme),
  } as UpdateSourceInput;
}

export function addSourceCommands(program: Command): void {
  const sources = program.command('sources').description("manage the URLs that receive others' webhooks");
  const command = (usage: string, description: string, ...examples: string[]): Command =>
    remoteCommand(sources, usage, description, { tenant: true, examples });

  withFields(
    command(
      'create <name>',
      'make one, and show its URL',
      'sources create Payments --profile stripe --secret SECRET',
    ),
  ).action(
    remoteAction(async ({ client, output }, name: string, options: SourceOptions) =>
      output.record(await client.createSource({ ...(await fieldsOf(options)), name })),
    ),
  );

  withExtent(command('list', 'list them, with their state')).action(
    remoteAction(({ client, output }, extent: Extent) =>
      printFirst(output, extent, (page) => client.listSources(page), {
        ID: ({ id }) => id,
        STATE: ({ state }) => state,
        SENDER: ({ profile }) => profile ?? 'scheme',
        HELD: ({ heldRequests }) => heldRequests,
        REFUSED: ({ refusedRequests, droppedRequests }) => refusedRequests + droppedRequests,
        NAME: ({ name }) => name,
      }),
    ),
  );

  command('show <id>', 'show one').action(
    remoteAction(async ({ client, output }, id: string) => output.record(await client.getSource(id))),
  );

  withFields(
    command(
      'update <id>',
      'change the fields given',
      'sources update ID --secret NEW --overlap-seconds 3600',
    ),
  )
    .option('--name <name>', 'a new name')
    .option('--overlap-seconds <count>', 'with --secret: how long the old one still verifies', count)
    .option('--no-verify-token', 'remove it')
    .option('--no-subjects-from', 'give new events no subjects')
    .option('--no-expect-events-every', 'raise no alert')
    .option('--no-expect-events-during', 'count every hour')
    .action(
      remoteAction(async ({ client, output }, id: string, options: SourceOptions) =>
        output.record(await client.updateSource(id, await fieldsOf(options))),
      ),
    );

  command('refusals <id>', 'list the last 100 requests that it did not keep').action(
    remoteAction(async ({ client, output }, id: string) => {
      const shown = await output.table((await client.listSourceRefusals(id)).data, {
        AT: ({ at }) => at,
        STATUS: ({ status }) => status,
        REASON: ({ reason }) => reason,
      });
      if (shown === 0) output.remark('It lists no refusals.');
    }),
  );

  const example = "sources check @body.json --source ID -H 'x-hub-signature-256: sha256=…'";
  withSender(
    command('check <body>', "say why a request does or doesn't verify; the body may be @FILE or -", example),
  )
    .option('--source <id>', 'the source whose sender and secret to use')
    .option('-H, --header <header>', "one of the request's, like 'Name: value'", header)
    .option('--url <url>', 'where it was posted, if its sender signs that')
    .action(
      remoteAction(async (remote, body: string, options: CheckOptions) =>
        (await import('./check-request.ts')).checkRequest(remote, body, options),
      ),
    );

  command('delete <id>', 'delete one, and the requests that it holds')
    .option('-y, --yes', "don't ask first")
    .action(
      remoteAction(async ({ client, output }, id: string, { yes }: { yes?: boolean }) => {
        await confirm(`Delete ${id}, and the requests that it holds?`, yes);
        await client.deleteSource(id);
        await output.result(`Deleted ${id}.`, { id, deleted: true });
      }),
    );
}
