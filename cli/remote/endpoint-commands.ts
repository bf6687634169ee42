import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import type {
  AbandonDeliveriesInput,
  CreateEndpointInput,
  Endpoint,
  ReplayEndpointInput,
  UpdateEndpointInput,
} from '../../client/hookwright.ts';
import { toSecond } from '../../src/input/words.ts';
import { confirm } from './confirm.ts';
import { type EndpointOptions, endpointFields, withClearing, withEndpointFields } from './endpoint-fields.ts';
import type { ExportOptions } from './endpoint-files/export-file.ts';
import { count, moment } from './option-values.ts';
import { type Extent, printFirst, withExtent } from './print-first.ts';
import { remoteAction, remoteCommand } from './remote-command.ts';

const SWITCHES = [
  ['enable <id>', 'switch it on; `recover` then brings what it missed', { isActive: true }],
  ['disable <id>', 'switch it off; new events are noted as missed', { isActive: false }],
  ['pause <id>', 'queue its events, and send nothing', { paused: true }],
  ['resume <id>', 'end a pause', { paused: false }],
] as const;

type ReplayOptions = ReplayEndpointInput & { type?: string; wait?: boolean };

function stateOf({ isActive, paused, suspended, heldUntil, consecutiveFailures }: Endpoint): string {
  if (!isActive) return 'off';
  if (suspended) return 'suspended';
  if (paused) return 'paused';
  if (heldUntil) return `held until ${toSecond(heldUntil)}`;
  return consecutiveFailures > 0 ? 'failing' : 'on';
}

function adviceFor({ id, isActive, paused, heldUntil, missedEvents, expiredEvents }: Endpoint): string[] {
  const purposes = [missedEvents > 0 && 'send them', heldUntil && !paused && 'end the hold'].filter(Boolean);
  return [
    ...(expiredEvents > 0 ? [`Expired events: ${expiredEvents}.`] : []),
    ...(isActive && missedEvents > 0 ? [`Missed events: ${missedEvents}.`] : []),
    ...(isActive && purposes.length > 0
      ? [`To ${purposes.join(' and ')}: hookwright recover ${id} --no-include-given-up`]
      : []),
  ];
}

export function addEndpointCommands(program: Command): void {
  const endpoints = program.command('endpoints').description("manage a tenant's webhook endpoints");
  const command = (usage: string, description: string, ...examples: string[]): Command =>
    remoteCommand(endpoints, usage, description, { tenant: true, examples });

  const example = 'endpoints create https://example.com/hooks --events member.created,member.updated';
  withEndpointFields(command('create <url>', 'register one, and show its secret this once', example))
    .option('--profile <name>', 'one of `hookwright profiles list` (default: the first)')
    .option('--secret <secret>', 'a secret that the receiver already has')
    .option('--source <id>', 'the source whose events it gets')
    .action(
      remoteAction(async ({ client, output }, url: string, options: EndpointOptions) =>
        // The API names any part of a credential that is missing.
        output.record(
          await client.createEndpoint({ ...(await endpointFields(options)), url } as CreateEndpointInput),
        ),
      ),
    );

  withExtent(command('list', 'list them, with their health')).action(
    remoteAction(({ client, output }, extent: Extent) =>
      printFirst(output, extent, (page) => client.listEndpoints(page), {
        ID: ({ id }) => id,
        STATE: stateOf,
        FAILURES: ({ consecutiveFailures, failureLimit }) => `${consecutiveFailures}/${failureLimit}`,
        MISSED: ({ missedEvents }) => missedEvents,
        EXPIRED: ({ expiredEvents }) => expiredEvents,
        URL: ({ url }) => url,
        EVENTS: ({ eventTypes: types }) =>
          types.length > 3 ? [...types.slice(0, 2), `${types.length - 2} more`] : types,
      }),
    ),
  );

  command('show <id>', 'show one').action(
    remoteAction(async ({ client, output }, id: string) => output.record(await client.getEndpoint(id))),
  );

  const update = command('update <id>', 'change the fields given', 'endpoints update ID --no-rate-limit');
  update
    .option('--url <url>', 'a new URL')
    .option('--profile <name>', 'another profile, which its secret suits');
  withClearing(withEndpointFields(update)).action(
    remoteAction(async ({ client, output }, id: string, options: EndpointOptions) =>
      output.record(await client.updateEndpoint(id, await endpointFields(options))),
    ),
  );

  for (const [usage, description, change] of SWITCHES) {
    command(usage, description).action(
      remoteAction(async ({ client, output }, id: string) => {
        const endpoint = await client.updateEndpoint(id, change);
        await output.answer([`${id} is ${stateOf(endpoint)}.`, ...adviceFor(endpoint)].join(' '), endpoint);
      }),
    );
  }

  command('rotate-secret <id>', 'replace its secret, and show the new one this once')
    .option('--secret <secret>', 'the new secret, if the receiver already has it')
    .option('--overlap-seconds <count>', 'Standard Webhooks: how long the old secret signs too', count)
    .option('--profile <name>', 'move it to this profile as well')
    .action(
      remoteAction(async ({ client, output }, id: string, fields: UpdateEndpointInput) => {
        const endpoint = await client.updateEndpoint(id, { ...fields, rotateSecret: true });
        await output.answer(
          endpoint.publicKey
            ? `The new public key is ${endpoint.publicKey}`
            : `The new secret is ${endpoint.secret}`,
          endpoint,
        );
      }),
    );

  command('test <id> <type>', "send it an event type's example (test tenants only)").action(
    remoteAction(async ({ client, output }, id: string, type: string) => {
      const sent = await client.testEndpoint(id, { type });
      await output.answer(`Queued. To see how it went: hookwright log ${sent.deliveryId}`, sent);
    }),
  );

  command(
    'replay <id>',
    'send it its events of a range of time once more, delivered ones too',
    'endpoints replay ID --since 2h --type member.created',
  )
    .requiredOption('--since <time>', 'events received since a time, or a while ago, like 2h', moment)
    .option('--until <time>', 'events received until then', moment)
    .option('--type <type>', 'only this event type')
    .option('--wait', 'return only when all is queued')
    .action(
      remoteAction(async ({ client, output }, id: string, { type, wait, ...range }: ReplayOptions) => {
        let endpoint = await client.replayEndpoint(id, { ...range, eventType: type });
        while (wait && endpoint.replaying) endpoint = await sleep(300).then(() => client.getEndpoint(id));
        const progress = endpoint.replaying ? 'The replay has begun' : 'All is queued';
        await output.answer(
          `${progress}, and the endpoint is ${stateOf(endpoint)}. To watch it: hookwright log --follow --endpoint ${id}`,
          endpoint,
        );
      }),
    );

  command('abandon <id>', 'give up its waiting deliveries, which also stops a replay')
    .option('--since <time>', 'only those of events received since a time, or a while ago, like 2h', moment)
    .option('--until <time>', 'only those of events received until then', moment)
    .action(
      remoteAction(async ({ client, output }, id: string, range: AbandonDeliveriesInput) => {
        const endpoint = await client.abandonDeliveries(id, range);
        await output.answer(`What waits is being given up. To undo that: hookwright recover ${id}`, endpoint);
      }),
    );

  command('delete <id>', 'delete one, and abandon its waiting deliveries')
    .option('-y, --yes', "don't ask first")
    .action(
      remoteAction(async ({ client, output }, id: string, { yes }: { yes?: boolean }) => {
        await confirm(`Delete ${id}, and abandon its waiting deliveries?`, yes);
        await client.deleteEndpoint(id);
        await output.result(`Deleted ${id}.`, { id, deleted: true });
      }),
    );

  addFileCommands(endpoints);
}

/** These are over all tenants. */
function addFileCommands(endpoints: Command): void {
  const importing = 'bring in endpoints with their secrets, and make their organizations (admin token)';
  remoteCommand(endpoints, 'import <file>', importing, { examples: ['endpoints import old.csv --dry-run'] })
    .option('--dry-run', 'report the same, and write nothing')
    .addHelpText(
      'after',
      `
The file is CSV or JSON Lines, or - for the standard input. Its columns are externalId, url,
eventTypes and secret, and if you like organizationName, environment (default: live), id and any
other option of an endpoint. An endpoint that is already there is left as it is.`,
    )
    .action(
      remoteAction(async (remote, file: string, { dryRun = false }: { dryRun?: boolean }) => {
        const { importFile } = await import('./endpoint-files/import-file.ts');
        await importFile(remote, file, dryRun);
      }),
    );

  const exporting = "print all organizations' endpoints as CSV, without secrets (admin token)";
  remoteCommand(endpoints, 'export', exporting, { examples: ['endpoints export > endpoints.csv'] })
    .option('--organization <id>', 'only those of this organization')
    .addOption(new Option('--external-id <id>', 'the same, by your own id for it').conflicts('organization'))
    .action(
      remoteAction(async (remote, options: ExportOptions) => {
        const { exportFile } = await import('./endpoint-files/export-file.ts');
        await exportFile(remote, options);
      }),
    );
}
