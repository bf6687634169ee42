import type { Command } from 'commander';
import type { AuditEntry, ListAdminAuditLogQuery, ListAuditLogQuery } from '../../client/hookwright.ts';
import { moment } from './option-values.ts';
import type { Columns } from './output.ts';
import { type Extent, printFirst, withExtent } from './print-first.ts';
import { type Remote, remoteAction, remoteCommand } from './remote-command.ts';

const LONGEST_SHOWN = 100;

interface Options extends Extent, Omit<ListAdminAuditLogQuery, 'limit'> {
  operator?: boolean;
  organization?: string;
  target?: string;
  actor?: string;
}

function shown(value: unknown): string {
  const characters = [...JSON.stringify(value)];
  return characters.slice(0, LONGEST_SHOWN).join('') + (characters.length > LONGEST_SHOWN ? '…' : '');
}

const COLUMNS: Columns<AuditEntry> = {
  AT: ({ at }) => at,
  ACTOR: ({ actor: { kind, id, name } }) => `${kind} ${name ?? id ?? ''}`.trimEnd(),
  ACTION: ({ action }) => action,
  TARGET: ({ target }) => target.id,
  CHANGES: ({ changes }) =>
    Object.entries(changes).map(
      ([field, { before, after }]) =>
        `${field}: ${before === null ? '' : `${shown(before)} → `}${shown(after)}`,
    ),
};

function printLog({ client, output }: Remote, options: Options): Promise<void> {
  const { limit: _, all: __, operator, organization, target, actor, ...filters } = options;
  const query = { ...filters, targetId: target, actorName: actor };
  if (!operator && organization === undefined && filters.environment === undefined) {
    const list = (page: object) => client.listAuditLog({ ...(query as ListAuditLogQuery), ...page });
    return printFirst(output, options, list, COLUMNS);
  }
  return printFirst(
    output,
    options,
    (page) => client.listAdminAuditLog({ ...query, organizationId: organization, ...page }),
    {
      ORGANIZATION: (entry) => entry.organization?.name,
      ENVIRONMENT: (entry) => entry.environment,
      ...COLUMNS,
    },
  );
}

export function addAuditCommand(program: Command): void {
  withExtent(
    remoteCommand(program, 'audit', 'show who changed what, and who signed in', {
      tenant: true,
      examples: ['audit --target ENDPOINT_ID', 'audit --operator --action api_key.create --since 7d'],
    }),
  )
    .option('--target <id>', 'only what was done to this endpoint, source or other thing')
    .option('--target-type <type>', 'only things of this type, like endpoint')
    .option('--action <action>', 'only this action, like endpoint.update')
    .option('--actor <name>', "only the key with this name, or this portal link's user")
    .option('--actor-id <id>', 'only this key or session')
    .option('--actor-kind <kind>', 'only key, portal, admin or system')
    .option('--since <time>', 'since a time, or a while ago, like 2h', moment)
    .option('--until <time>', 'until then', moment)
    .option('--operator', "with the admin token: all tenants, and the operator's own settings")
    .option('--organization <id>', 'the same, for one organization')
    .option('--environment <name>', 'the same, for test or live')
    .action(remoteAction(printLog));
}
