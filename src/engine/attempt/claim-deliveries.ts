import type { Session } from '../../db/database.ts';
import type { RowOf } from '../../db/routine.ts';
import { tableRoutine } from '../../db/routine.ts';
import type { Profile } from '../../profiles/profile.ts';
import type { DueDelivery } from '../shared/jobs.ts';
import { LEASE_MARGIN_MS } from '../shared/thresholds.ts';
import { type ClaimedEndpoint, claimedEndpointOf } from './claimed-endpoint.ts';
import type { MemoryNeed } from './memory-shares.ts';

const CLAIM = {
  deliveryId: 'uuid',
  endpointKey: 'integer',
  tenantKey: 'integer',
  jobNumber: 'double precision',
  lease: 'double precision?',
  bytes: 'integer',
  probe: 'boolean',
  /** It was first in the line of its ordering key. */
  inOrder: 'boolean',
  ownTroubles: 'integer',
  epoch: 'integer',
  holds: 'integer',
  attemptCount: 'integer',
  /** Since it was created or last replayed. */
  queuedSeconds: 'double precision',
  /** What began its set of attempts. */
  cause: 'text?',
  eventKey: 'double precision',
  eventId: 'text',
  type: 'text',
  occurredAt: 'double precision',
  traceparent: 'text?',
  payloadBytes: 'integer',
  /** Null, as are the next four, if the payload is large. */
  data: 'text?',
  changes: 'text?',
  client: 'text?',
  original: 'text?',
  originalBytes: 'bytea?',
  forwarding: 'text?',
  sealedHeaders: 'text?',
  transform: 'text?',
  /** For `openCredentials`. Null if the endpoint has none. */
  credentials: 'text?',
  endpoint: 'text?',
} as const;

/** A leased delivery, with its event and its endpoint as they were at the claim. */
export interface Claim extends Omit<RowOf<typeof CLAIM>, 'endpoint'> {
  endpoint: ClaimedEndpoint;
  lease: number;
  /** On the clock of `performance.now()`, and never later than the lease really ends. */
  leaseEndsAt: number;
}

export type Payload = Pick<Claim, 'changes' | 'client' | 'original' | 'originalBytes'> & { data: string };

export interface Claimant extends DueDelivery {
  hasMemory?: boolean;
}

/** Undefined if the delivery has no good ticket. A large one is leased only once its job has the memory. */
export type ClaimAnswer = Claim | (MemoryNeed & { lease: null }) | undefined;

export const claimDeliveriesRoutine = tableRoutine(
  'claim_deliveries',
  { ids: 'uuid[]', jobNumbers: 'bigint[]', withMemory: 'bigint[]' },
  CLAIM,
);

export async function claimDeliveries(db: Session, due: Claimant[]): Promise<ClaimAnswer[]> {
  const askedAt = performance.now();
  const rows = await claimDeliveriesRoutine(db, {
    ids: due.map(({ deliveryId }) => deliveryId),
    jobNumbers: due.map(({ jobNumber }) => jobNumber),
    withMemory: due.flatMap(({ jobNumber, hasMemory }) => (hasMemory ? jobNumber : [])),
  });
  const endpoints = new Map<number, ClaimedEndpoint>();
  const claims = new Map<number, ClaimAnswer>();
  for (const row of rows) {
    if (row.endpoint) endpoints.set(row.endpointKey, claimedEndpointOf(row.endpoint));
    const endpoint = endpoints.get(row.endpointKey) as ClaimedEndpoint;
    const leaseEndsAt = askedAt + endpoint.longestMs + LEASE_MARGIN_MS;
    claims.set(row.jobNumber, Object.assign(row, { endpoint, leaseEndsAt }) as ClaimAnswer);
  }
  return due.map(({ jobNumber }) => {
    const claim = claims.get(jobNumber);
    // Of two copies of a job in one batch, only the first may have the lease.
    claims.delete(jobNumber);
    return claim;
  });
}

/** The profile's envelope, or behind a source, where there is no profile, the body that came. */
export function plainBodyOf(claim: Claim, profile: Profile | undefined, payload: Payload): Buffer {
  const { data, changes, client, original, originalBytes } = payload;
  if (!profile) return originalBytes ?? Buffer.from(original ?? '');
  const { eventId: id, type } = claim;
  const { tenantId, organizationName } = claim.endpoint;
  const occurredAt = new Date(claim.occurredAt);
  return Buffer.from(
    profile.envelope.wrap({ id, type, occurredAt, tenantId, organizationName, data, changes, client }),
  );
}
