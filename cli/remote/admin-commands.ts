import { Argument, type Command } from 'commander';
import type {
  EndpointInState,
  ListEndpointsInStateQuery,
  Overview,
  RecoverFromOutageInput,
} from '../../client/hookwright.ts';
import { counted, toSecond } from '../../src/input/words.ts';
import { confirm } from './confirm.ts';
import { moment } from './option-values.ts';
import type { Columns } from './output.ts';
import { type Extent, printFirst, withExtent } from './print-first.ts';
import { type Remote, remoteAction, remoteCommand } from './remote-command.ts';

type State = ListEndpointsInStateQuery['state'];
type RecoverOptions = RecoverFromOutageInput & { organization?: string; yes?: boolean };

const STATES: State[] = ['off', 'failing', 'paused', 'owed'];

/** A count that stopped at a limit ends in `+`. */
function shown<Name extends string>(
  counts: Record<Name, number> & { cappedCounts: string[] },
  name: Name,
): string {
  return `${counts[name]}${counts.cappedCounts.includes(name) ? '+' : ''}`;
}

const COLUMNS: Columns<EndpointInState> = {
  ORGANIZATION: ({ organizationName, suspended }) => `${organizationName}${suspended ? ' (suspended)' : ''}`,
  MODE: ({ environment }) => environment,
  ID: ({ id }) => id,
  SINCE: ({ since }) => since && toSecond(since),
  'OFF BY': ({ disabledBy }) => disabledBy,
  MISSED: (endpoint) => shown(endpoint, 'missedEvents'),
  EXHAUSTED: (endpoint) => shown(endpoint, 'exhaustedEvents'),
  WAITING: (endpoint) => shown(endpoint, 'waitingDeliveries'),
  URL: ({ url }) => url,
  'LAST ERROR': ({ lastError }) => lastError,
};

function linesOf(overview: Overview): string[] {
  return [
    `Endpoints: ${STATES.map((state) => `${overview.endpoints[state]} ${state}`).join(', ')}.`,
    `Organizations affected: ${overview.organizations}. Events owed: ${shown(overview, 'owedEvents')}. Deliveries waiting: ${shown(overview, 'waitingDeliveries')}.`,
    ...overview.switchOffs.map(
      ({ endpoints, organizations, firstAt, lastAt, troubleSince }) =>
        `Failures switched off ${counted(endpoints, 'endpoint')} of ${counted(organizations, 'organization')} between ${toSecond(firstAt)} and ${toSecond(lastAt)}. ` +
        `If the fault was yours: hookwright admin recover --since ${toSecond(troubleSince)}`,
    ),
  ];
}

async function recover(
  { client, output }: Remote,
  { organization, yes, dryRun, ...range }: RecoverOptions,
): Promise<void> {
  const asked = { ...range, organizationId: organization };
  const what = ({ endpoints, events }: { endpoints: number; events: number }): string =>
    `${counted(endpoints, 'endpoint')}, with ${counted(events, 'owed event')} and any waiting retries`;
  if (dryRun || !yes) {
    const planned = await client.recoverFromOutage({ ...asked, dryRun: true });
    if (dryRun) return output.answer(`This would recover ${what(planned)}. Nothing was changed.`, planned);
    if (planned.endpoints === 0) return output.answer('There is nothing to recover.', planned);
    await confirm(`Recover ${what(planned)}?`, yes);
  }
  const taken = await client.recoverFromOutage(asked);
  await output.answer(
    taken.endpoints > 0 ? `Recovering ${what(taken)}.` : 'There is nothing more to recover.',
    taken,
  );
}

export function addAdminCommands(program: Command): void {
  const admin = program.command('admin').description('see and mend trouble over all tenants (admin token)');

  remoteCommand(admin, 'overview', 'total what is off, failing, paused, owed and waiting').action(
    remoteAction(async ({ client, output }) => {
      const overview = await client.getOverview();
      if (output.json) return output.record(overview);
      for (const line of linesOf(overview)) await output.answer(line, overview);
    }),
  );

  withExtent(
    remoteCommand(admin, 'endpoints', 'list the endpoints in a state', { examples: ['admin endpoints off'] }),
  )
    .addArgument(new Argument('<state>').choices(STATES))
    .action(
      remoteAction(({ client, output }, state: State, extent: Extent) =>
        printFirst(output, extent, (page) => client.listEndpointsInState({ ...page, state }), COLUMNS),
      ),
    );

  remoteCommand(
    admin,
    'recover',
    'after an outage of your own: switch on what failed in it, and send what is owed',
    {
      examples: ['admin recover --since 6h --dry-run'],
    },
  )
    .requiredOption('--since <time>', 'when the outage began: a time, or a while ago, like 2h', moment)
    .option('--until <time>', 'when it ended', moment)
    .option('--organization <id>', 'only this organization')
    .option('--dry-run', 'say what it would do, and change nothing')
    .option('-y, --yes', "don't ask first")
    .action(remoteAction(recover));
}
