import { z } from 'zod';
import type { Session } from '../db/database.ts';
import { COUNTS, DISABLED_BY, Gate, probingOf, type Tally, tallyEndpoints } from '../engine/engine.ts';
import { ifAhead } from '../input/time.ts';
import { RawJson, rawJsonSchema } from '../json/raw-json.ts';
import { findProfiles } from '../operator-profiles/find-profiles.ts';
import { type Profile, policyOf } from '../profiles/profile.ts';
import { loadSourceIds } from '../sources/source-ids.ts';
import { credentialsView, showCredentials } from './credential-view.ts';
import type { Endpoint } from './endpoint-entities.ts';

export const endpointView = z.object({
  id: z.string(),
  url: z.string(),
  description: z.string().nullable(),
  eventTypes: z.array(z.string()),
  profile: z.string(),
  publicKey: z.string().nullable().describe('With an ed25519 profile, what its receiver verifies with.'),
  isActive: z.boolean(),
  consecutiveFailures: z.int(),
  failureLimit: z.int().describe('The failures in a row that switch it off.'),
  timeoutSeconds: z.number().describe('How long its receiver has to answer.'),
  lastError: z.string().nullable(),
  disabledBy: z
    .enum(DISABLED_BY)
    .nullable()
    .describe('What keeps it off: its `owner`, even after the others, its `failures`, or a 410 (`gone`).'),
  disabledAt: z.date().nullable(),
  disabledReason: z.string().nullable(),
  nextProbeAt: z.date().nullable().describe('When autoResume next tries it, while it is off.'),
  autoResumeUntil: z
    .date()
    .nullable()
    .describe('Until when autoResume goes on trying it. Null unless it will really be tried.'),
  heldUntil: z
    .date()
    .nullable()
    .describe("Nothing is sent before this time, because of a 429's Retry-After."),
  missedEvents: z.int().describe('Events that arrived while it was off, and have not been recovered.'),
  expiredEvents: z
    .int()
    .describe('Missed events that retention removed before they were recovered. It only grows.'),
  exhaustedEvents: z
    .int()
    .describe('Events whose deliveries ran out of attempts, and that a recovery would send.'),
  waitingDeliveries: z.int().describe('Deliveries that are `pending` or `failed`.'),
  cappedCounts: z
    .array(z.enum(COUNTS))
    .describe('The counts that stopped at a limit, and so mean "at least".'),
  recovering: z.boolean(),
  replaying: z.boolean(),
  secretOverlapUntil: z
    .date()
    .nullable()
    .describe('Until when the secret before the last rotation signs too.'),
  headers: z.array(z.object({ name: z.string() })),
  retrySchedule: z.array(z.number()).readonly(),
  maxConcurrency: z.int(),
  rateLimit: z.number().nullable(),
  paused: z.boolean(),
  suspended: z.boolean().describe('Its organization is suspended, so its deliveries wait.'),
  autoResume: z.boolean(),
  ordered: z.boolean(),
  filter: rawJsonSchema,
  ignoreChangesTo: z.array(z.string()).nullable(),
  transform: z.string().nullable(),
  contentType: z.string().nullable(),
  ...credentialsView.shape,
  sourceId: z.string().nullable(),
  createdAt: z.date(),
  updatedAt: z.date(),
});

export type EndpointView = z.output<typeof endpointView>;

export async function showEndpoints(db: Session, endpoints: Endpoint[]): Promise<EndpointView[]> {
  const endpointKeys = endpoints.map(({ key }) => key);
  const gates = await db.em.find(Gate, { endpointKey: { $in: endpointKeys } });
  const tallies = await tallyEndpoints(db, { endpointKeys, allMissed: true });
  const expired = await db.sql<{ key: number; count: number }>(
    'select endpoint_key as key, count::float8 from expired_events where endpoint_key = any($1)',
    [endpointKeys],
  );
  const sourceIdOf = await loadSourceIds(db, endpoints);
  const profiles = await findProfiles(
    { db },
    endpoints.map(({ profile }) => profile),
  );
  return endpoints.map((endpoint, index) =>
    viewOf(
      endpoint,
      profiles.find(({ name }) => name === endpoint.profile),
      gates.find(({ endpointKey }) => endpointKey === endpoint.key) as Gate,
      tallies[index] as Tally,
      expired.find(({ key }) => key === endpoint.key)?.count ?? 0,
      sourceIdOf(endpoint.sourceKey),
    ),
  );
}

export async function showEndpoint(db: Session, endpoint: Endpoint): Promise<EndpointView> {
  return (await showEndpoints(db, [endpoint]))[0] as EndpointView;
}

function viewOf(
  endpoint: Endpoint,
  profile: Profile | undefined,
  gate: Gate,
  { missedEvents, exhaustedEvents, waitingDeliveries, cappedCounts, recovering, replaying }: Tally,
  expiredEvents: number,
  sourceId: string | null,
): EndpointView {
  const policy = policyOf(profile, sourceId !== null);
  const probing = probingOf(gate, new Date());
  return {
    id: endpoint.id,
    url: endpoint.url,
    description: endpoint.description ?? null,
    eventTypes: endpoint.eventTypes,
    profile: endpoint.profile,
    publicKey: endpoint.publicKey ?? null,
    isActive: gate.active,
    consecutiveFailures: gate.failures,
    failureLimit: policy.failureLimit,
    timeoutSeconds: policy.timeoutSeconds,
    lastError: gate.lastError ?? null,
    disabledBy: gate.disabledBy ?? null,
    disabledAt: gate.disabledAt ?? null,
    disabledReason: gate.disabledReason ?? null,
    nextProbeAt: probing?.next ?? null,
    autoResumeUntil: probing?.until ?? null,
    heldUntil: ifAhead(gate.heldUntil),
    missedEvents,
    expiredEvents,
    exhaustedEvents,
    waitingDeliveries,
    cappedCounts,
    recovering,
    replaying,
    secretOverlapUntil: ifAhead(endpoint.previousSecretUntil),
    headers: endpoint.headerNames.map((name) => ({ name })),
    retrySchedule: endpoint.retrySchedule ?? policy.retrySchedule,
    maxConcurrency: gate.maxConcurrency,
    rateLimit: gate.rateLimit ?? null,
    paused: gate.paused,
    suspended: gate.suspended,
    autoResume: gate.autoResume,
    ordered: gate.ordered,
    filter: new RawJson(endpoint.filter ?? 'null'),
    ignoreChangesTo: endpoint.ignoreChangesTo ?? null,
    transform: endpoint.transform ?? null,
    contentType: endpoint.contentType ?? null,
    ...showCredentials(endpoint),
    sourceId,
    createdAt: endpoint.createdAt,
    updatedAt: endpoint.updatedAt,
  };
}
