import type { Session } from '../../db/database.ts';
import { isDeadlock, isUniqueViolation } from '../../db/database-errors.ts';
import { Refusal } from '../../errors/refusal.ts';
import type { CostlyFilters } from '../../filters/costly-filters.ts';
import type { Metrics } from '../../logging/metrics.ts';
import type { Tracer } from '../../logging/tracer.ts';
import type { EngineContext } from '../shared/engine-context.ts';
import { TenantBatcher } from '../shared/tenant-batcher.ts';
import {
  DELIVERY_WEIGHT,
  LIGHT_DELIVERIES,
  LIGHT_WEIGHT,
  MAKE_WAY_FACTOR,
  MAX_RACES,
  MAX_TIMES_LEFT_OUT,
  MOST_MAKE_WAY_MS,
  PUBLISH_COMMIT_WEIGHT,
  PUBLISH_PATIENCE_MS,
  PUBLISH_WAITING_WEIGHT,
  ROW_WEIGHT,
  SLOW_LIGHT_MS,
  WIDE_COMMIT_WEIGHT,
  WIDE_DELIVERIES_EACH,
} from '../shared/thresholds.ts';
import { KnownEvents } from './known-events.ts';
import { type KeyUse, KnownKeys, usesOf } from './known-keys.ts';
import { type NewEvent, StaleRoutes, storeEvents } from './publish-events.ts';
import { inPublishSpan } from './publish-span.ts';
import { finishRulings, type Ruling, routeEvents } from './route-events.ts';
import { Subscriptions } from './subscriptions.ts';

export interface PublishingServices extends EngineContext {
  metrics: Metrics;
  tracer?: Tracer;
  costlyFilters: CostlyFilters;
}

export interface Receipt {
  id: string;
  deliveries: number;
  duplicate: boolean;
}

/** The caller's headers. */
interface PublishOptions {
  traceparent?: string | undefined;
  idempotencyKey?: string | undefined;
}

interface Request {
  events: NewEvent[];
  keyUses: KeyUse[];
  /** Gives a refusal of the event at `index` its place in the caller's input. */
  placeOf(refusal: Refusal, index: number): Refusal;
  weight: number;
  /** Those after each event's first, as far as is known. */
  deliveries: number;
  rulings?: Map<NewEvent, Ruling>;
}

type Lane = 'light' | 'heavy' | 'wide';

/**
 * A request that was left out of its commit has nothing stored, and filters to finish or a lane to change.
 * One that comes `again` had the idempotency key of an earlier one there.
 */
type Outcome = Receipt[] | { leftOut: Ruling[] } | 'again';

function weigh(events: NewEvent[]): number {
  return events.reduce(
    (sum, { data, changes, original, originalBytes, forwarding, client, subjects }) =>
      sum +
      ROW_WEIGHT +
      [data, changes, original, originalBytes, forwarding, client, subjects?.join()].reduce(
        (length, text) => length + (text?.length ?? 0),
        0,
      ),
    0,
  );
}

function laneOf({ events, weight, deliveries }: Request): Lane {
  if (deliveries <= LIGHT_DELIVERIES) return weight > LIGHT_WEIGHT ? 'heavy' : 'light';
  return deliveries > events.length * WIDE_DELIVERIES_EACH ? 'wide' : 'heavy';
}

/** Commits the events of concurrent requests together. Each request is stored whole or not at all. */
export class Publisher {
  readonly #services: PublishingServices;
  readonly #subscriptions = new Subscriptions();
  readonly #batcher: TenantBatcher<Request, Outcome, Lane>;
  #slowestLightMs = 0;

  constructor(services: PublishingServices) {
    this.#services = services;
    this.#batcher = new TenantBatcher<Request, Outcome, Lane>(services.db, {
      // A small request never waits for the commit of a bulk import, nor that for one of 100,000 deliveries.
      lanes: {
        light: {},
        heavy: { restMs: () => this.#makeWayMs() },
        wide: { restMs: () => this.#makeWayMs(), maxWeight: WIDE_COMMIT_WEIGHT, isSlow: true },
      },
      flush: (requests, db) => this.#commitDespiteRaces(requests, db),
      tenantsOf: ({ events }) => events.map(({ tenantKey }) => tenantKey),
      ownerOf: ({ events }) => events[0]?.tenantKey,
      weigh: ({ weight, deliveries }) => weight + deliveries * DELIVERY_WEIGHT,
      maxWeight: PUBLISH_COMMIT_WEIGHT,
      patience: { weight: PUBLISH_WAITING_WEIGHT, ms: PUBLISH_PATIENCE_MS, weigh: ({ weight }) => weight },
    });
  }

  async publish(event: NewEvent, options?: PublishOptions): Promise<Receipt> {
    const [receipt] = await this.publishAll([event], (refusal) => refusal, options);
    return receipt as Receipt;
  }

  publishAll(
    events: NewEvent[],
    placeOf: Request['placeOf'],
    { traceparent, idempotencyKey }: PublishOptions = {},
  ): Promise<Receipt[]> {
    const { tracer } = this.#services;
    const store = (): Promise<Receipt[]> => this.#store(events, usesOf(idempotencyKey, events), placeOf);
    return tracer ? inPublishSpan(tracer.start('publish', traceparent), events, store) : store();
  }

  async #store(events: NewEvent[], keyUses: KeyUse[], placeOf: Request['placeOf']): Promise<Receipt[]> {
    const deliveries = this.#subscriptions.furtherDeliveries(events);
    const request: Request = { events, keyUses, placeOf, weight: weigh(events), deliveries };
    for (let timesLeftOut = 0; ; ) {
      const lane = laneOf(request);
      const start = performance.now();
      const outcome = await this.#batcher.add(request, lane);
      if (lane === 'light') this.#slowestLightMs = Math.max(this.#slowestLightMs, performance.now() - start);
      if (Array.isArray(outcome)) return outcome;
      if (outcome === 'again') continue;
      if (timesLeftOut++ === MAX_TIMES_LEFT_OUT) {
        throw new Refusal(
          'unavailable',
          'Endpoints keep changing while their filters run. Try again shortly.',
        );
      }
      request.rulings = await this.#finish(outcome.leftOut);
    }
  }

  async #finish(rulings: Ruling[]): Promise<Map<NewEvent, Ruling>> {
    try {
      return await finishRulings(this.#services.costlyFilters, rulings);
    } catch (error) {
      // Only a commit finds out that remembered routes are stale, and the filter at fault may be gone.
      this.#subscriptions.forget(rulings.map(({ event }) => event.tenantKey));
      throw error;
    }
  }

  /** If small requests were slow during a large commit, the machine is short of CPU, and bulk gives way. */
  #makeWayMs(): number {
    const slowest = this.#slowestLightMs;
    this.#slowestLightMs = 0;
    return slowest > SLOW_LIGHT_MS ? Math.min(MAKE_WAY_FACTOR * slowest, MOST_MAKE_WAY_MS) : 0;
  }

  /** Another process may store the same id or key, or change an endpoint, after our look. Looking again finds it. */
  async #commitDespiteRaces(requests: Request[], db: Session): Promise<(Outcome | Refusal)[]> {
    for (let races = 0; ; races += 1) {
      try {
        return await this.#commit(requests, db);
      } catch (error) {
        if (races === MAX_RACES) throw error;
        if (error instanceof StaleRoutes) this.#subscriptions.forget(error.tenantKeys);
        else if (!isUniqueViolation(error) && !isDeadlock(error)) throw error;
      }
    }
  }

  async #commit(requests: Request[], db: Session): Promise<(Outcome | Refusal)[]> {
    const keys = await KnownKeys.load(
      db,
      requests.flatMap(({ keyUses }) => keyUses),
    );
    const offered = requests.flatMap(({ events }) => events).map((event) => keys.asFirstSent(event));
    const [known, routes] = await Promise.all([
      KnownEvents.load(db, offered),
      this.#subscriptions.of(db, new Set(offered.map(({ tenantKey }) => tenantKey))),
    ]);
    /** Of each request that won't be stored by this commit. */
    const setbacks = new Map<Request, Outcome | Refusal>();
    const misjudged = new Map<Request, number>();
    const fresh: NewEvent[][] = [];
    for (const request of requests) {
      // It was weighed by routes that were unknown or stale.
      const deliveries = this.#subscriptions.furtherDeliveries(request.events, routes);
      if (deliveries > request.deliveries + LIGHT_DELIVERIES) {
        misjudged.set(request, deliveries);
        setbacks.set(request, { leftOut: [] });
      } else if (keys.mustWait(request)) setbacks.set(request, 'again');
      const verdict = setbacks.has(request) ? [] : await keys.takeNew(request, known);
      if (verdict instanceof Refusal) setbacks.set(request, verdict);
      fresh.push(verdict instanceof Refusal ? [] : verdict);
    }
    const { routed, leftOut } = await routeEvents(requests, fresh, routes);
    const newKeys = requests.flatMap((request, index) =>
      setbacks.has(request) || leftOut.has(request) ? [] : keys.newKeysOf(request, fresh[index] ?? []),
    );

    const { queued, jobs } = await storeEvents(db, routed, newKeys);
    // A burst's jobs come hundreds at a time, and a lone event's would wait until workers had fetched them all.
    this.#services.enqueue(jobs, requests.every((request) => laneOf(request) === 'light') ? 'first' : 'last');
    this.#services.metrics.countEvents(routed.length);

    const deliveries = new Map(routed.map(({ event }, index) => [event, queued[index]]));
    return requests.map((request) => {
      request.deliveries = misjudged.get(request) ?? request.deliveries;
      const setback = setbacks.get(request);
      // A refusal may rest on an event that was left out.
      const rulings = setback === 'again' ? undefined : leftOut.get(request);
      if (rulings) return { leftOut: rulings };
      return (
        setback ??
        request.events.map((event) => ({
          id: keys.asFirstSent(event).id,
          deliveries: deliveries.get(event) ?? 0,
          duplicate: !deliveries.has(event),
        }))
      );
    });
  }
}
