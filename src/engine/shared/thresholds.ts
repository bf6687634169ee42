// Every figure that the engine decides by. A routine names one as {{NAME}}, which `migrate` fills in.

import { LONGEST_TURN_WAIT_MS } from '../../egress/egress-client.ts';
import { TOKEN_TIMEOUT_MS } from '../../egress/token-request.ts';
import { DEFAULT_POLICY } from '../../profiles/built-ins.ts';
import { MAX_RESULT_BYTES } from '../../transforms/limits.ts';

const MIB = 2 ** 20;

// Publishing

/** A request's weight is its bytes, and this much for each event's rows. */
export const ROW_WEIGHT = 2048;
/** In a commit, it weighs this much more for each delivery after an event's first. */
export const DELIVERY_WEIGHT = 1024;
/** Up to this weight, and this many such deliveries, a request is light. One event never has more. */
export const LIGHT_WEIGHT = 32 * 1024;
export const LIGHT_DELIVERIES = 100;
/** A request with more is wide if its events have over this many each. */
export const WIDE_DELIVERIES_EACH = 10;
/** While light requests take longer than this, heavy ones rest for a multiple of that time, up to a limit. */
export const SLOW_LIGHT_MS = 15;
export const MAKE_WAY_FACTOR = 3;
export const MOST_MAKE_WAY_MS = 150;
/** Each race that is lost leaves one more id known, so only an endless run of races uses these up. */
export const MAX_RACES = 20;
/** A request is left out again only if its endpoints changed meanwhile, or it repeats another's event. */
export const MAX_TIMES_LEFT_OUT = 5;
export const PUBLISH_COMMIT_WEIGHT = MIB;
export const WIDE_COMMIT_WEIGHT = 4 * MIB;
/** The tenant with most in a lane is refused when this weight waits there, and any request that has waited this long. */
export const PUBLISH_WAITING_WEIGHT = 32 * MIB;
export const PUBLISH_PATIENCE_MS = 5000;
/** Many events' filters keep the event loop from other requests for no longer than this at a time. */
export const ROUTING_TURN_MS = 10;
/** How much of tenants' endpoints a process remembers, in characters of JSON. */
export const ROUTES_KEPT_SIZE = 16 * MIB;
/** A stored event that is this much larger than its suspected repeat is read only if it has to be compared. */
export const REPEAT_SLACK_BYTES = 2048;
/** The lock table has room for 64 locks a connection, so a publish for more tenants announces itself to all. */
export const MOST_TENANTS_ANNOUNCED = 32;

// Admission

/** An endpoint's window at first, and the least that it falls to. */
export const FIRST_WINDOW = 2;
/** Of all workers' slots, what a tenant may hold while no other is busy. */
export const LONE_TENANT_PERCENT = 75;
/** What busy tenants may hold together. The rest is for whoever comes next. */
export const BUSY_TENANTS_PERCENT = 90;
/** What a tenant may hold however busy the others are. */
export const LEAST_SHARE_PER_THOUSAND = 3;
/** What endpoints that have outgrown their first window divide, so that they can't fill the workers if they hang. */
export const WIDE_ENDPOINTS_PERCENT = 40;
/** A tenant at its share is offered freed slots once its share has grown by this factor. Less can wait for its own next result. */
export const SHARE_GROWTH_TO_OFFER = 1.5;
/** Each takes up to five sixths of what is free, so a few are enough. */
export const TENANTS_OFFERED = 4;
/** How late a rate-limited endpoint's wake-up job can be. */
export const WAKE_LATENESS_MS = 100;
/** The least time between two wake-up jobs of one endpoint. */
export const WAKE_GAP_MS = 10;
/** Under a rate limit a ticket is good for this long. Older ones would all start at once, past the rate. */
export const RATED_TICKET_MS = 500;
/** What already waits is put in order in one transaction, which holds the tenant's lock. */
export const MOST_TO_ORDER = 20_000;

// Commits

/** How long shared work waits for one tenant's lock: well above an ordinary commit's time. */
export const LOCK_PATIENCE_MS = 150;
/** How long a job is put off: while its tenant is locked for longer than that, or its worker too slow to use a ticket. */
export const PUT_OFF_MS = 1000;
/** Under an open snapshot, a lookup of a meter reads up to this many of its versions. Each new era costs an index entry. */
export const WRITES_PER_ERA = 16;
/** The most claims, results or retries in one statement. */
export const BATCH_SIZE = 500;
/** A step of a task holds its tenant's lock, so it is kept to some tens of milliseconds. */
export const TASK_STEP_SIZE = 500;
/**
 * A result that finds the recorder idle commits at once. But while no delivery waits for the tickets that
 * commits free, the next ones are gathered for this long, which leaves the CPU to the events on their way.
 */
export const RECORDER_REST_MS = 25;
/** How often a result is offered again while PostgreSQL is away. */
export const RECORD_AGAIN_MS = 500;

// Attempts

/** How long a receiver has to answer, unless a profile of the operator's says otherwise. */
export const DEFAULT_TIMEOUT_MS = DEFAULT_POLICY.timeoutSeconds * 1000;
/** A lease outlasts its attempt by this, for a transform and the record. A dead worker's attempts wait for both. */
export const LEASE_MARGIN_MS = 20_000;
/** With OAuth, an attempt may take its timeout twice and this: two token requests, and three more turns to connect. */
export const TOKEN_STEPS_MS = 2 * TOKEN_TIMEOUT_MS + 3 * LONGEST_TURN_WAIT_MS;
/** A worker whose timer is this late has stalled, and blames no receiver for a missing answer. */
export const STALL_MS = 1000;
/** The gap after trouble of our own, which doubles. At its longest, delivery still moves within a minute of the cure. */
export const OWN_TROUBLE_FIRST_GAP_MS = 2000;
export const OWN_TROUBLE_LONGEST_GAP_MS = 45_000;
/** A retry may be late by a tenth, up to a minute. Jitter takes half, and leaves the rest to the queue. */
export const JITTER_PERCENT = 5;
export const LONGEST_JITTER_MS = 30_000;
/** The most that a receiver's Retry-After delays a retry, or holds an endpoint. */
export const LONGEST_RETRY_AFTER_MS = 3_600_000;

// One worker's memory

/** Up to this, an attempt is bounded by the slots alone, and its payload comes with its claim. */
export const SMALL_ATTEMPT_BYTES = 16 * 1024;
/** Any transform may return this much, so it is reserved until the transform has run. */
export const TRANSFORM_RESULT_BYTES = MAX_RESULT_BYTES;
/** What tenants share for their large attempts, and how much of what the others leave one may take. */
export const SHARED_MEMORY_BYTES = 32 * MIB;
export const TENANT_MEMORY_PERCENT = 75;
/** A tenant that has less than this may go on past what is shared, up to the next in all. */
export const LEAST_MEMORY_BYTES = MIB / 2;
export const MOST_MEMORY_BYTES = 64 * MIB;
/** Large payloads are read this much at a time, and kept a little for the event's other deliveries. */
export const BODIES_READ_BYTES = 2 * MIB;
export const BODIES_KEPT_BYTES = 24 * MIB;
export const BODIES_KEPT_MS = 5000;
/** Transforms' large results are recorded this much at a time. */
export const BODIES_WRITTEN_BYTES = 2 * MIB;

// Endpoints, and their requests' templates

/** How much of each a worker remembers, in characters. */
export const ENDPOINTS_KEPT_SIZE = 6 * MIB;
export const TEMPLATES_KEPT_SIZE = 12 * MIB;
/** A template is noted as in use this far ahead, so that its row is written no more often than that. */
export const TEMPLATE_USE_AHEAD_MS = 60_000;
/** After a purge, so many endpoints' templates are looked at in one commit, which holds their tenants' locks. */
export const TEMPLATE_REVIEW_SIZE = 100;

// Credentials

/** A token is renewed when this much of its life is left, or at most the next. */
export const TOKEN_MARGIN_PERCENT = 10;
export const LONGEST_TOKEN_MARGIN_MS = 60_000;
/** For a token whose server gives none. It is short, since some receivers answer 403 to one that has expired. */
export const UNSTATED_TOKEN_LIFE_MS = 10 * 60_000;
export const LONGEST_TOKEN_LIFE_MS = 24 * 3_600_000;
/** How much of them a worker remembers, in characters. */
export const TOKENS_KEPT_SIZE = 8 * MIB;
/** How long before a client certificate expires its owner is told. */
export const CERTIFICATE_WARNING_MS = 14 * 24 * 3_600_000;

// Health

/** Failures in a row that open an incident. The limit that switches off is the profile's. */
export const FAILURES_TO_ALERT = 5;
/** The gap before the first probe, which doubles each time. */
export const FIRST_PROBE_GAP_MS = 30_000;
export const LONGEST_PROBE_GAP_MS = 15 * 60_000;
export const PROBE_FOR_MS = 72 * 3_600_000;

// What is owed

/** How far one call counts missed events, and waiting deliveries. Each exhausted delivery costs a lookup of its event's others. */
export const MOST_COUNTED = 50_000;
export const MOST_EXHAUSTED_COUNTED = 5000;
/** The gates that one statement looks at for a recovery from an outage. */
export const OUTAGE_PAGE_SIZE = 200;
/** The tenants whose endpoints that call switches on before it answers. Workers take the rest. */
export const TENANTS_SWITCHED_ON_AT_ONCE = 500;

// The sweep

export const SWEEP_EVERY_MS = 1000;
/** Workers take turns, and one that comes this soon after another leaves its turn out. */
export const LEAST_SWEEP_GAP_MS = 900;
/** A sweep that seems to lie further ahead than this was made before the clock was set back. */
export const CLOCK_SET_BACK_MS = 60_000;
/** A worker that has not reported for this long has no slots. */
export const WORKER_GONE_MS = 10_000;
/** A job that should have run this long ago is added again. */
export const JOB_OVERDUE_MS = 2000;
/** The sweep's searches start at least this long ago, for what is being committed as it looks. */
export const DUE_FLOOR_MARGIN_MS = 3000;
/** A search from the very start is made again after this many times as long as it took, or at most the next. */
export const WHOLE_SEARCH_GAP_FACTOR = 100;
export const LONGEST_WHOLE_SEARCH_GAP_MS = 30_000;
/** The most of each that one sweep deals with. */
export const JOBS_PER_SWEEP = 2000;
export const LEASES_PER_SWEEP = 5000;
export const PROBES_PER_SWEEP = 200;
export const GATES_PER_SWEEP = 100;
