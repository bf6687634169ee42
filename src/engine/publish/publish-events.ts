import type { Session } from '../../db/database.ts';
import { returns, routine } from '../../db/routine.ts';
import type { Job } from '../shared/jobs.ts';

/** The source key of an event that came from no source, and of an endpoint that takes such events. */
export const PUBLISHED = 0;

export interface NewEvent {
  tenantKey: number;
  sourceKey: number;
  id: string;
  /** The caller chose the id, so the event may be here already. */
  mayRepeat: boolean;
  type: string;
  occurredAt: Date;
  /** The caller gave `occurredAt`, so a repeat has the same. */
  isDated?: boolean;
  orderingKey?: string | null;
  subjects?: string[] | null;
  /** JSON text, as are `changes` and `data`. */
  client: string | null;
  changes: string | null;
  data: string;
  /** The request body that a source received, if it is JSON in UTF-8. Any other is `originalBytes`. */
  original?: string | undefined;
  originalBytes?: Buffer | undefined;
  /** The JSON of what else is kept of that request. */
  forwarding?: string;
  /** With one, a source's event repeats only an event that has the same. */
  fingerprint?: string | null | undefined;
  /** The id that it got if its own was taken when it first came. While an event has that id, its own counts as taken. */
  namesakeId?: string | undefined;
  /** The held request that it is made of. It is stored only while that is there. */
  heldKey?: number;
  /** The span of its publishing. */
  traceparent?: string;
  /** An alert is not sent to the endpoint that it is about. */
  notForEndpoint?: number;
}

export interface RoutedEvent {
  event: NewEvent;
  endpointKeys: number[];
  filteredOut: number[];
  /** If it was routed from memory: the version of its tenant's routes that this holds for. */
  routesVersion?: number | undefined;
}

/** A row of idempotency_keys. */
export interface NewKey {
  tenantKey: number;
  digest: string;
  outline: string;
  eventIds: string[];
  /** The one of them that is likely to be kept longest. */
  eventId: string;
}

/** Nothing was stored, because these tenants' endpoints have changed since their events were routed. */
export class StaleRoutes extends Error {
  readonly tenantKeys: number[];

  constructor(tenantKeys: number[]) {
    super('The events were routed by endpoints that have changed.');
    this.tenantKeys = tenantKeys;
  }
}

/** Nothing was stored, because a held request has been erased or released since it was read. */
export class NoLongerHeld extends Error {
  constructor() {
    super('An event was made of a request that is no longer held.');
  }
}

export const publishEvents = routine(
  'publish_events',
  {
    tenantKeys: 'integer[]',
    ids: 'text[]',
    types: 'text[]',
    occurredAts: 'timestamptz[]',
    orderingKeys: 'text?[]',
    subjectLists: 'json?[]',
    clients: 'text?[]',
    changes: 'text?[]',
    joinedData: 'bytea',
    dataEnds: 'integer[]',
    sourceKeys: 'integer[]',
    joinedOriginals: 'text',
    byteOriginals: 'bytea?[]',
    joinedForwardings: 'text',
    fingerprints: 'text?[]',
    traceparents: 'text?[]',
    filteredLists: 'text?[]',
    routesVersions: 'integer?[]',
    targetEvents: 'integer[]',
    targetEndpoints: 'integer[]',
    newKeys: 'json?',
    heldKeys: 'bigint[]',
  },
  returns<{ stale?: number[]; unheld?: true; off: number[]; jobs: Job[] }>('jsonb'),
);

/** As an array, every quote in it would be escaped and read back. As text, it would be searched for its separators. */
function joinData(texts: string[]): { joinedData: Buffer; dataEnds: number[] } {
  const joinedData = Buffer.allocUnsafe(texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0));
  let end = 0;
  const dataEnds = texts.map((text) => {
    end += joinedData.write(text, end);
    return end;
  });
  return { joinedData, dataEnds };
}

/** Commits events with their deliveries. Returns how many each event queued, and the jobs to add. */
export async function storeEvents(
  db: Session,
  routed: RoutedEvent[],
  newKeys: NewKey[] = [],
): Promise<{ queued: number[]; jobs: Job[] }> {
  if (routed.length === 0 && newKeys.length === 0) return { queued: [], jobs: [] };
  const column = <Value>(read: (event: NewEvent) => Value): Value[] => routed.map(({ event }) => read(event));
  // Most commits have nothing of a source's, and so pass nothing for it.
  const ofSources = routed.some(({ event }) => event.sourceKey !== PUBLISHED) ? column : () => [];
  const { stale, unheld, off, jobs } = await publishEvents(db, {
    tenantKeys: column((event) => event.tenantKey),
    ids: column((event) => event.id),
    types: column((event) => event.type),
    occurredAts: column((event) => event.occurredAt.toISOString()),
    orderingKeys: column((event) => event.orderingKey),
    subjectLists: column((event) => event.subjects && JSON.stringify(event.subjects)),
    clients: column((event) => event.client),
    changes: column((event) => event.changes),
    ...joinData(column((event) => event.data)),
    sourceKeys: column((event) => event.sourceKey),
    // JSON never holds this character raw.
    joinedOriginals: ofSources((event) => event.original).join('\x1e'),
    byteOriginals: ofSources((event) => event.originalBytes),
    joinedForwardings: ofSources((event) => event.forwarding).join('\x1e'),
    fingerprints: ofSources((event) => event.fingerprint),
    traceparents: column((event) => event.traceparent),
    filteredLists: routed.map(({ filteredOut }) => (filteredOut.length > 0 ? `{${filteredOut}}` : null)),
    routesVersions: routed.map(({ routesVersion }) => routesVersion),
    targetEvents: routed.flatMap(({ endpointKeys }, index) => endpointKeys.map(() => index + 1)),
    targetEndpoints: routed.flatMap(({ endpointKeys }) => endpointKeys),
    newKeys: newKeys.length > 0 ? JSON.stringify(newKeys) : null,
    heldKeys: routed.flatMap(({ event }) => event.heldKey ?? []),
  });
  if (stale) throw new StaleRoutes(stale);
  if (unheld) throw new NoLongerHeld();
  const missed = new Set(off);
  return {
    queued: routed.map(({ endpointKeys }) => endpointKeys.filter((key) => !missed.has(key)).length),
    jobs,
  };
}

/** Stores an event that goes to no subscriber, for the caller to send where it likes. */
export async function storeUnrouted({ db }: { db: Session }, event: NewEvent): Promise<void> {
  await storeEvents(db, [{ event, endpointKeys: [], filteredOut: [] }]);
}
