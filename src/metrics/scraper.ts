import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import type { Services } from '../context/context.ts';
import { sharingRuns, waitAtMost } from '../waiting/waiting.ts';
import { readState, type State } from './read-state.ts';

/** Well inside the ten seconds that Prometheus gives a scrape. */
const PATIENCE_MS = 3000;

const STATE_GAUGES: [field: keyof State, name: string, help: string][] = [
  ['oldestDueSeconds', 'oldest_due_delivery_age_seconds', 'The longest that a delivery is waiting on us.'],
  ['backlog', 'backlog_deliveries', 'Deliveries that are not finished. An estimate from 20,000 up.'],
  ['endpointsOff', 'endpoints_off', 'Endpoints that are switched off, by failures or by hand.'],
  ['workers', 'workers', 'Workers that have reported in the last ten seconds.'],
];

/** Answers `/metrics`: this process's counts, and how the installation stands if PostgreSQL answers. */
export class Scraper {
  readonly #services: Services;
  readonly #checkRedis: () => Promise<void>;
  #process: Registry | undefined;

  /** `checkRedis` rejects while Redis can take no job. */
  constructor(services: Services, checkRedis: () => Promise<void>) {
    this.#services = services;
    this.#checkRedis = checkRedis;
  }

  async respond(): Promise<Response> {
    const redis = this.#checkRedis().then(
      () => true,
      () => false,
    );
    const [state, redisUp] = await Promise.all([
      waitAtMost(PATIENCE_MS, this.#read()),
      waitAtMost(PATIENCE_MS, redis),
    ]);
    this.#process ??= watchProcess();
    const registry = Registry.merge([this.#services.metrics.registry, this.#process]);
    const show = (name: string, help: string, value: number): void =>
      new Gauge({ name: `hookwright_${name}`, help, registers: [registry] }).set(value);
    show('postgres_up', 'Whether PostgreSQL answered this scrape.', state ? 1 : 0);
    show('redis_up', 'Whether Redis can take a job from this process.', redisUp ? 1 : 0);
    // Without an answer they are left out: an old figure or a zero would say that all is well.
    if (state) for (const [field, name, help] of STATE_GAUGES) show(name, help, state[field]);
    return new Response(await registry.metrics(), {
      headers: { 'content-type': registry.contentType, 'cache-control': 'no-store' },
    });
  }

  /** Scrapes that overlap share one query, so that a slow PostgreSQL costs one connection. */
  readonly #read = sharingRuns(() =>
    readState(this.#services.db).catch(
      (error: unknown) => void this.#services.log.warn({ err: error }, 'reading the gauges failed'),
    ),
  );
}

/** Sampling the event loop wakes an idle process, so it starts only once someone scrapes. */
function watchProcess(): Registry {
  const register = new Registry();
  collectDefaultMetrics({ register });
  // Gauges that are named like counters, and that repeat the sums of others.
  for (const kind of ['handles', 'requests', 'resources'])
    register.removeSingleMetric(`nodejs_active_${kind}_total`);
  return register;
}
