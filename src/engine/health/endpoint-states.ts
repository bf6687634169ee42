import type { Session } from '../../db/database.ts';
import { returns, routine } from '../../db/routine.ts';

export const ENDPOINT_STATES = ['off', 'failing', 'paused', 'owed'] as const;
export type EndpointState = (typeof ENDPOINT_STATES)[number];

export const endpointsInStateRoutine = routine(
  'endpoints_in_state',
  { state: 'text', before: 'integer?', most: 'integer?' },
  returns<number[]>('integer[]'),
);

/** The keys of the living endpoints in a state, over all tenants, newest first. */
export function endpointsInState(
  db: Session,
  state: EndpointState,
  { before, most }: { before?: number | undefined; most?: number } = {},
): Promise<number[]> {
  return endpointsInStateRoutine(db, { state, before, most });
}

export const COUNTS = ['missedEvents', 'exhaustedEvents', 'waitingDeliveries'] as const;
type Count = (typeof COUNTS)[number];

export interface Tally extends Record<Count, number> {
  /** The counts that stopped at a limit, and so mean "at least". */
  cappedCounts: Count[];
  owedSince: string | null;
  recovering: boolean;
  replaying: boolean;
}

export const tallyEndpoints = routine(
  'tally_endpoints',
  { endpointKeys: 'integer[]', allMissed: 'boolean' },
  returns<Tally[]>('jsonb'),
);
