import type { Session } from '../../db/database.ts';
import { returns, routine } from '../../db/routine.ts';
import type { EngineContext } from '../shared/engine-context.ts';
import { JOBS } from '../shared/jobs.ts';
import { TENANTS_SWITCHED_ON_AT_ONCE } from '../shared/thresholds.ts';

export interface Outage {
  since: Date;
  until?: Date | undefined;
  organizationId?: string | undefined;
}

export interface OutageEndpoint {
  endpointKey: number;
  tenantKey: number;
  organizationId: string;
  isOff: boolean;
  /** Missed or exhausted since the outage began. */
  events: number;
  retries: number;
}

export const findOutageEndpointsRoutine = routine(
  'find_outage_endpoints',
  { began: 'timestamptz', ended: 'timestamptz?', organization: 'uuid?', after: 'integer' },
  returns<{ found: OutageEndpoint[]; last: number | null }>('jsonb'),
);

export const noteOutageRoutine = routine(
  'note_outage',
  { endpointKeys: 'integer[]', began: 'timestamptz' },
  returns<void>('void'),
);

export const switchOnAfterOutageRoutine = routine(
  'switch_on_after_outage',
  { endpointKeys: 'integer[]' },
  JOBS,
);

/** The endpoints that a recovery from this outage would take now. */
export async function findOutageEndpoints(db: Session, outage: Outage): Promise<OutageEndpoint[]> {
  const asked = { began: outage.since, ended: outage.until, organization: outage.organizationId };
  const endpoints: OutageEndpoint[] = [];
  for (let after: number | null = 0; after !== null; ) {
    const { found, last } = await findOutageEndpointsRoutine(db, { ...asked, after });
    endpoints.push(...found);
    after = last;
  }
  return endpoints;
}

/** Call it in a transaction. Once that commits, workers carry the recovery out whatever becomes of this process. */
export async function startOutageRecovery({ db }: EngineContext, outage: Outage): Promise<OutageEndpoint[]> {
  // Of two calls at once, the second must see the first one's tasks.
  await db.sql(`select pg_advisory_xact_lock(hashtext('hookwright outage ' || current_schema()))`);
  const endpoints = await findOutageEndpoints(db, outage);
  await noteOutageRoutine(db, { endpointKeys: keysOf(endpoints), began: outage.since });
  return endpoints;
}

/** The API's part, so that the endpoints are on before the answer. It holds one tenant's lock at a time. */
export async function beginOutageRecovery(
  { db, enqueue }: EngineContext,
  endpoints: OutageEndpoint[],
): Promise<void> {
  const byTenant = Map.groupBy(endpoints, ({ tenantKey }) => tenantKey);
  for (const own of byTenant.values().take(TENANTS_SWITCHED_ON_AT_ONCE))
    enqueue(await switchOnAfterOutageRoutine(db, { endpointKeys: keysOf(own) }));
}

const keysOf = (endpoints: OutageEndpoint[]): number[] => endpoints.map(({ endpointKey }) => endpointKey);
