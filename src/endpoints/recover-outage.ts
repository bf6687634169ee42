import { z } from 'zod';
import { audit } from '../audit/audit.ts';
import { given } from '../audit/changes.ts';
import type { Context } from '../context/context.ts';
import {
  beginOutageRecovery,
  findOutageEndpoints,
  inTransaction,
  type OutageEndpoint,
  startOutageRecovery,
} from '../engine/engine.ts';
import { time, timeRange } from '../input/time.ts';
import { requireOrganization } from '../organizations/find-organizations.ts';

export const outageRecovery = timeRange.safeExtend({
  since: time.describe('When the outage began. What endpoints have been owed from then on is sent.'),
  until: time.optional().describe('When it ended. An endpoint that first failed later is not taken.'),
  organizationId: z.guid().optional().describe("Only this organization's endpoints."),
  dryRun: z.boolean().optional().describe('Give the same answer, and change nothing.'),
});

export const outageTotals = z.object({
  endpoints: z.int().describe('Those that are switched on, or sent something.'),
  events: z.int().describe('The missed and exhausted events that are sent, once for each endpoint.'),
});

export interface OutageTotals extends z.output<typeof outageTotals> {
  organizations: number;
  /** Of the endpoints, those that were off. */
  switchedOn: number;
  /** The waiting retries that go now. They are not among the events. */
  retries: number;
}

/** Switches on the endpoints that failed during an outage of ours, and sends what they have been owed since. */
export async function recoverFromOutage(
  context: Context,
  { dryRun, ...outage }: z.output<typeof outageRecovery>,
): Promise<OutageTotals> {
  if (outage.organizationId) await requireOrganization(context.db, outage.organizationId);
  if (dryRun) return totalsOf(await findOutageEndpoints(context.db, outage));
  const endpoints = await inTransaction(context, async (tx) => {
    const taken = await startOutageRecovery(tx, outage);
    const { organizationId, ...range } = outage;
    const target = { id: outage.since.toISOString(), organizationId };
    await audit(tx, 'outage.recover', target, given({ ...range, ...totalsOf(taken) }));
    return taken;
  });
  await beginOutageRecovery(context, endpoints);
  return totalsOf(endpoints);
}

function totalsOf(endpoints: OutageEndpoint[]): OutageTotals {
  return {
    endpoints: endpoints.length,
    events: endpoints.reduce((sum, { events }) => sum + events, 0),
    organizations: new Set(endpoints.map(({ organizationId }) => organizationId)).size,
    switchedOn: endpoints.filter(({ isOff }) => isOff).length,
    retries: endpoints.reduce((sum, { retries }) => sum + retries, 0),
  };
}
