import { z } from 'zod';
import type { Session } from '../db/database.ts';
import { withoutScans } from '../db/index-walk.ts';
import { endpointsInState, THRESHOLDS, tallyEndpoints } from '../engine/engine.ts';

/** Switch-offs that are further apart than this belong to different waves. */
const WAVE_GAP = '10 min';
const WAVES_SHOWN = 3;
/** The owed events of at most this many endpoints are counted. */
const MOST_TALLIED = 2000;

const wave = z.object({
  endpoints: z.int(),
  organizations: z.int(),
  firstAt: z.date(),
  lastAt: z.date(),
  troubleSince: z
    .date()
    .describe('The minute in which the first of their incidents opened: a `since` to recover from.'),
});

export const overviewView = z.object({
  endpoints: z.object({ off: z.int(), failing: z.int(), paused: z.int(), owed: z.int() }),
  organizations: z.int().describe('Those with an endpoint that is off, failing or owed.'),
  owedEvents: z.int().describe('Missed and exhausted events, once for each endpoint.'),
  waitingDeliveries: z.int(),
  cappedCounts: z
    .array(z.enum(['owedEvents', 'waitingDeliveries']))
    .describe('The counts that stopped at a limit, and so mean "at least".'),
  switchOffs: z
    .array(wave)
    .describe(
      'The largest waves of endpoints that failures switched off close together, and that are still off.',
    ),
});
export type Overview = z.output<typeof overviewView>;

type WaveRow = Record<'endpoints' | 'organizations', number> &
  Record<'firstAt' | 'lastAt' | 'troubleSince', string>;

interface Totals {
  organizations: number;
  waiting: number;
  waves: WaveRow[];
}

const TOTALS = `
  with affected as materialized (
    select g.*, (select organization_id from tenants where key = g.tenant_key)
    from unnest($1::integer[]) wanted(key),
      lateral (select tenant_key, disabled_by, disabled_at, incident_key from gates where endpoint_key = wanted.key limit 1) g
  ), switched_off as (
    select organization_id, disabled_at, least(disabled_at, (select opened_at from incidents where key = incident_key)) as opened_at,
      disabled_at - lag(disabled_at) over (order by disabled_at) > interval '${WAVE_GAP}' as begins_wave
    from affected where disabled_by = 'failures'
  ), waves as (
    select count(*) as endpoints, count(distinct organization_id) as organizations,
      min(disabled_at) as "firstAt", max(disabled_at) as "lastAt",
      -- The delivery that opens an incident was abandoned a moment before.
      date_trunc('minute', min(opened_at) - interval '1 s') as "troubleSince"
    from (select *, count(*) filter (where begins_wave) over (order by disabled_at) as wave from switched_off) numbered
    group by wave order by endpoints desc, wave desc limit ${WAVES_SHOWN}
  )
  select (select count(distinct organization_id)::integer from affected) as organizations,
    (select count(*)::integer from (
      select from open_deliveries where lease is null order by endpoint_key limit ${THRESHOLDS.MOST_COUNTED}) few) as waiting,
    (select coalesce(json_agg(waves), '[]') from waves) as waves`;

/** The totals over all tenants. Its work grows with the endpoints in trouble, and with nothing else. */
export async function readOverview(db: Session): Promise<Overview> {
  const off = await endpointsInState(db, 'off');
  const failing = await endpointsInState(db, 'failing');
  const paused = await endpointsInState(db, 'paused');
  const owed = await endpointsInState(db, 'owed');
  const tallies = await tallyEndpoints(db, { endpointKeys: owed.slice(0, MOST_TALLIED), allMissed: false });
  const affected = [...new Set([...off, ...failing, ...owed])];
  const [totals] = await withoutScans(db, (tx) => tx.sql<Totals>(TOTALS, [affected]));
  const { organizations, waiting, waves } = totals as Totals;

  const cappedCounts: Overview['cappedCounts'] = [];
  const cutShort = tallies.flatMap((tally) => tally.cappedCounts);
  if (owed.length > MOST_TALLIED || cutShort.some((count) => count !== 'waitingDeliveries'))
    cappedCounts.push('owedEvents');
  if (waiting === THRESHOLDS.MOST_COUNTED) cappedCounts.push('waitingDeliveries');
  return {
    endpoints: { off: off.length, failing: failing.length, paused: paused.length, owed: owed.length },
    organizations,
    owedEvents: tallies.reduce(
      (sum, { missedEvents, exhaustedEvents }) => sum + missedEvents + exhaustedEvents,
      0,
    ),
    waitingDeliveries: waiting,
    cappedCounts,
    switchOffs: waves.map(({ firstAt, lastAt, troubleSince, ...counts }) => ({
      ...counts,
      firstAt: new Date(firstAt),
      lastAt: new Date(lastAt),
      troubleSince: new Date(troubleSince),
    })),
  };
}
