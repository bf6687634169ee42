import { z } from 'zod';
import { ENVIRONMENTS } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { withoutScans } from '../db/index-walk.ts';
import { ENDPOINT_STATES, endpointsInState, type Tally, tallyEndpoints } from '../engine/engine.ts';
import { type Page, pageFields, toPage } from '../input/page.ts';
import { endpointView } from './endpoint-view.ts';

export const adminEndpointQuery = z.strictObject({
  state: z
    .enum(ENDPOINT_STATES)
    .describe(
      '`failing` is on, and its last attempt failed. `owed` has missed or exhausted events, on or off.',
    ),
  ...pageFields(z.int32()),
});

export const adminEndpointView = z.object({
  organizationId: z.string(),
  organizationName: z.string(),
  tenantId: z.string(),
  environment: z.enum(ENVIRONMENTS),
  since: z.date().nullable().describe('When it came into the state that was asked for, if that is known.'),
  ...endpointView.pick({
    id: true,
    url: true,
    description: true,
    isActive: true,
    paused: true,
    suspended: true,
    heldUntil: true,
    disabledBy: true,
    disabledReason: true,
    consecutiveFailures: true,
    lastError: true,
    missedEvents: true,
    exhaustedEvents: true,
    waitingDeliveries: true,
    cappedCounts: true,
    recovering: true,
  }).shape,
});
export type AdminEndpointView = z.output<typeof adminEndpointView>;

type Row = Omit<AdminEndpointView, keyof Tally | 'since' | 'heldUntil'> & {
  place: number;
  since: string | null;
  heldUntil: string | null;
};

const ROWS = `
  select place::integer, o.id as "organizationId", o.name as "organizationName", t.id as "tenantId", t.environment,
    e.id, e.url, e.description, g.active as "isActive", g.paused, g.suspended, g.disabled_by as "disabledBy",
    g.disabled_reason as "disabledReason", g.failures as "consecutiveFailures", g.last_error as "lastError",
    to_json(case when g.held_until > now() then g.held_until end) as "heldUntil",
    to_json(case $2::text when 'off' then g.disabled_at when 'paused' then g.paused_at when 'failing' then (
      select min(started_at) from (
        select started_at from attempts where endpoint_key = e.key and set_cause is distinct from 'ping'
        order by started_at desc limit g.failures) in_a_row
    ) end) as since
  from unnest($1::integer[]) with ordinality wanted(key, place),
    lateral (select * from gates where endpoint_key = wanted.key limit 1) g,
    lateral (select key, id, url, description from endpoints where key = wanted.key and deleted_at is null limit 1) e,
    lateral (select * from tenants where key = g.tenant_key limit 1) t,
    lateral (select id, name from organizations where id = t.organization_id limit 1) o
  order by place`;

/** The endpoints in one state, over all tenants, newest first. */
export async function listEndpointsInState(
  db: Session,
  { state, limit, cursor }: z.output<typeof adminEndpointQuery>,
): Promise<Page<AdminEndpointView>> {
  const found = await endpointsInState(db, state, { before: cursor, most: limit + 1 });
  const { data: endpointKeys, nextCursor } = toPage(found, limit, (key) => key);
  const tallies = await tallyEndpoints(db, { endpointKeys, allMissed: false });
  const rows = await withoutScans(db, (tx) => tx.sql<Row>(ROWS, [endpointKeys, state]));
  const data = rows.map(({ place, ...row }) => {
    const { owedSince, replaying: _, ...tally } = tallies[place - 1] as Tally;
    const since = state === 'owed' ? owedSince : row.since;
    const heldUntil = row.heldUntil ? new Date(row.heldUntil) : null;
    return { ...row, ...tally, heldUntil, since: since ? new Date(since) : null };
  });
  return { data, nextCursor };
}
