import { randomUUID } from 'node:crypto';
import type { EndpointSpec } from '../contender.ts';
import { type Figure, type Finding, figure, within } from '../findings.ts';
import type { ProductTenant } from '../hookwright.ts';
import type { Lab } from '../lab.ts';
import { BATCHES, pour } from '../publishing.ts';
import { alternate, endpointsOn, type Latency, latency, spreadOver } from '../trials.ts';

/** Lone events take other paths than a backlog does, and at 200 a second those are slow to be optimised. */
const WARM_UP_SECONDS = 10;
const QUIET_SECONDS = 5;
const DISTURBED_SECONDS = 25;

function percentiles(name: string, runs: Latency[]): [Figure, Figure] {
  return [
    figure(
      `${name}p50`,
      'ms',
      runs.map(({ p50 }) => p50),
    ),
    figure(
      `${name}p99`,
      'ms',
      runs.map(({ p99 }) => p99),
    ),
  ];
}

interface Disturbance {
  /** The endpoints of each other tenant. */
  tenants: EndpointSpec[][];
  eventsEach: number;
  /** The events are stored beforehand, and all released as the measurement begins. */
  waiting?: boolean;
  /** The receivers are quick enough for every event to arrive. */
  allArrive?: boolean;
}

async function disturbed(
  lab: Lab,
  watched: ProductTenant,
  { tenants, eventsEach, waiting, allArrive }: Disturbance,
): Promise<Latency> {
  const run = randomUUID();
  const others = await Promise.all(tenants.map((endpoints) => lab.product.addTenant(endpoints)));
  const eventAt = spreadOver(tenants[0]?.length ?? 1);
  const publish = (): Promise<void> =>
    pour(others, eventsEach * others.length, BATCHES, (n) => eventAt(run, n));
  const hold = (held: boolean): Promise<unknown> => Promise.all(others.map((tenant) => tenant.hold(held)));
  if (waiting) await hold(true).then(publish);
  const [measured] = await Promise.all([
    latency(lab, watched, DISTURBED_SECONDS),
    waiting ? hold(false) : publish(),
  ]);
  // Slow receivers can't take their backlog in the time, but must have had as many requests as they have endpoints.
  const expected = allArrive ? eventsEach * others.length : tenants.flat().length;
  await lab.otherReceiver.collect(run, expected, new Map(others.flatMap(({ secrets }) => [...secrets])));
  await Promise.all(others.map((tenant) => tenant.remove()));
  await lab.product.forgetDeleted();
  return measured;
}

export async function* fairness(lab: Lab): AsyncGenerator<Finding> {
  const { product, receiver, otherReceiver: other, runs } = lab;
  const ceiling = await lab.baseline('ceiling');
  const watched = await product.addTenant(endpointsOn(receiver, 100));
  const bare = await ceiling.addTenant(endpointsOn(receiver, 100));
  // The upkeep that earlier measures have earned must not fall into the quiet.
  await product.forgetDeleted();
  for (const tenant of [bare, watched]) await latency(lab, tenant, WARM_UP_SECONDS);

  const hanging = (): EndpointSpec[] => endpointsOn(other, 100, 'never');
  const trials = await alternate(runs, {
    quiet: () => latency(lab, watched, QUIET_SECONDS),
    ceiling: () => latency(lab, bare, QUIET_SECONDS),
    hang: () => disturbed(lab, watched, { tenants: [hanging(), hanging()], eventsEach: 5000, waiting: true }),
    pour: () => disturbed(lab, watched, { tenants: [endpointsOn(other, 1, 1000)], eventsEach: 100_000 }),
    burst: () =>
      disturbed(lab, watched, { tenants: [endpointsOn(other, 50)], eventsEach: 20_000, allArrive: true }),
  });
  const [p50, p99] = percentiles('', trials.quiet);
  const [bareP50, bareP99] = percentiles('ceiling ', trials.ceiling);
  yield {
    measure: 'quiet: publish to arrival, 200 events a second over 100 endpoints',
    figures: [p50, p99, bareP50, bareP99],
    checks: [within(p50, 5, bareP50), within(p99, 30, bareP99)],
  };

  for (const [measure, results, ms] of [
    ['the same, while 200 other endpoints hang with 50 deliveries each', trials.hang, 100],
    ['the same, while another tenant pours 100,000 events into an endpoint that takes 1 s', trials.pour, 100],
    ['the same, while another tenant bursts 20,000 events to 50 fast endpoints', trials.burst, 100],
  ] as const) {
    const figures = percentiles('', results);
    yield { measure, figures, checks: [within(figures[1], ms, { ...p99, name: 'quiet' })] };
  }
}
