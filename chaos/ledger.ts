/** What a run saw from outside the product. Every time is from `performance.now()`. */
export interface Ledger {
  endpoints: Endpoint[];
  /** Within an ordering key, in the order of acceptance. */
  events: Map<string, PublishedEvent>;
  /** In the order of arrival. */
  arrivals: Arrival[];
  /** One for each replay that the API took, or may have taken. */
  replays: Pair[];
  faults: Fault[];
}

/** Names one event's delivery to one endpoint. */
export type Pair = `${string} to ${string}`;

export function pairOf(eventId: string, endpointId: string): Pair {
  return `${eventId} to ${endpointId}`;
}

export function endpointIdOf(pair: Pair): string {
  return pair.slice(pair.lastIndexOf(' ') + 1);
}

export type Behaviour = 'healthy' | 'flaky' | 'slow' | 'dead' | 'hanging';

export type Sender = 'standard' | 'github';

export interface Endpoint {
  id: string;
  tenantId: string;
  /** Without the query, which the run keeps changing. */
  url: string;
  behaviour: Behaviour;
  eventTypes: string[];
  ordered: boolean;
  transformed: boolean;
  oauth: boolean;
  /** It is behind its tenant's source, and gets all that this sender posts there. */
  sender?: Sender;
  /** The run suspends it and switches it off, so it may rightly stand still. */
  interrupted: boolean;
  /** How many a delivery gets before it is abandoned. */
  attempts: number;
  /** Oldest first. `confirmedAt` is when the API answered the rotation. */
  secrets: { secret: string; confirmedAt: number }[];
}

export const KINDS = ['plain', 'ordered', 'transformed', 'gateway', 'oauth'] as const;
export type Kind = (typeof KINDS)[number];

/** An endpoint is plain, or of one or more of the other kinds. */
export function kindsOf({ ordered, transformed, oauth, sender }: Endpoint): Kind[] {
  const gateway = sender !== undefined;
  const is = { plain: !(ordered || transformed || gateway || oauth), ordered, transformed, gateway, oauth };
  return KINDS.filter((kind) => is[kind]);
}

export interface PublishedEvent {
  id: string;
  /** Its payload follows from this, and is not kept. */
  number: number;
  tenantId: string;
  type: string;
  /** It has one of these two, since a source's events have no key. */
  orderingKey?: string;
  sender?: Sender;
  sentAt: number;
  acknowledgedAt?: number;
}

export interface Arrival {
  endpointId: string;
  eventId: string;
  at: number;
  /** When it was answered, or its connection closed. */
  endedAt: number;
  /** The receiver's answer, or null for none. It counts even if the worker never heard it. */
  status: number | null;
  /** The place in `secrets` of the one that signed it, or -1. */
  signedWith: number;
  /** What else is wrong with it, in words that follow its pair. */
  flaw: string | undefined;
  /** From `digestOf`, with its secrets masked. */
  digest: number;
}

export const isAccepted = ({ status }: Arrival): boolean => status === 200;

/** An entry of the product's log that has a request. */
export interface LoggedAttempt {
  pair: Pair;
  status: number | null;
  /** It names an address that it was connected to. */
  connected: boolean;
  /** From `digestOf`, or else the reason that the product gave for showing no request. */
  digest: number | string;
  /** The same as the API answered it, if it is in the sample. */
  served?: number | string;
  showsSecret: boolean;
}

export interface Fault {
  kind: string;
  target: string;
  startedAt: number;
  endedAt: number;
  /** The attempts in flight, by lease. Taken only at faults that can keep a result from being recorded. */
  inFlight: Map<string, Pair>;
  /** The processes whose /readyz was 200 while it stopped them. */
  falselyReady?: string[];
}

/** What the product says of itself when the run is over. */
export interface FinalState {
  unfinished: { pair: Pair; state: string }[];
  abandoned: Pair[];
  /** How many failed attempts the log holds, for each delivery that has any. */
  failures: { pair: Pair; count: number }[];
  log: LoggedAttempt[];
  /** One for each attempt that a worker said it dropped because it had stood still, as on a busy machine. */
  stalled: Pair[];
  /** Processes that crashed, logged an error, or no longer take jobs. */
  complaints: string[];
}

/** All that the checks go by, with what several of them need worked out once. */
export interface Evidence extends Ledger, FinalState {
  endpointsById: Map<string, Endpoint>;
  arrivalsByPair: Map<Pair, Arrival[]>;
  /** The acknowledged events that each endpoint must get. */
  owed: Map<Endpoint, PublishedEvent[]>;
  /** For each delivery, how many of its attempts were in flight at a fault. */
  caught: Map<Pair, number>;
}

export function gatherEvidence(ledger: Ledger, state: FinalState): Evidence {
  const { endpoints, events, arrivals, faults } = ledger;
  const acknowledged = [...events.values()].filter(({ acknowledgedAt }) => acknowledgedAt !== undefined);
  return {
    ...ledger,
    ...state,
    endpointsById: new Map(endpoints.map((endpoint) => [endpoint.id, endpoint])),
    arrivalsByPair: Map.groupBy(arrivals, ({ eventId, endpointId }) => pairOf(eventId, endpointId)),
    owed: new Map(endpoints.map((to) => [to, acknowledged.filter((event) => subscribes(to, event))])),
    caught: tally(new Map(faults.flatMap(({ inFlight }) => [...inFlight])).values()),
  };
}

export function subscribes(endpoint: Endpoint, event: PublishedEvent): boolean {
  if (endpoint.tenantId !== event.tenantId || endpoint.sender !== event.sender) return false;
  return endpoint.sender !== undefined || endpoint.eventTypes.includes(event.type);
}

export function tally(pairs: Iterable<Pair>): Map<Pair, number> {
  const counts = new Map<Pair, number>();
  for (const pair of pairs) counts.set(pair, (counts.get(pair) ?? 0) + 1);
  return counts;
}
