import type { Tenant } from '../contender.ts';
import { atLeast, type Figure, type Finding, figure } from '../findings.ts';
import type { Lab } from '../lab.ts';
import { eventText, TYPES } from '../payload.ts';
import { BATCHES, SINGLES } from '../publishing.ts';
import { alternate, drain, type EventMaker, endpointsOn, endToEnd, spreadOver } from '../trials.ts';

const EVENTS = 15_000;
/** Fewer, so that its runs take about as long. */
const PLAIN_EVENTS = 1200;

const rate = (name: string, runs: number[]): Figure => figure(name, '/s', runs);

const CONCURRENCIES = { ceiling: [50, 200, 1000], plain: [10, 40, 160, 640] };
type Baseline = keyof typeof CONCURRENCIES;

/** Warms a baseline up, and leaves it at the concurrency at which the trial is fastest. Returns that. */
async function tune(lab: Lab, name: Baseline, trial: () => Promise<number>): Promise<number> {
  await lab[name].setConcurrency(Math.max(...CONCURRENCIES[name]));
  await trial();
  let best = { concurrency: 0, rate: 0 };
  for (const concurrency of CONCURRENCIES[name]) {
    await lab[name].setConcurrency(concurrency);
    const rate = await trial();
    if (rate > best.rate) best = { concurrency, rate };
  }
  await lab[name].setConcurrency(best.concurrency);
  return best.concurrency;
}

/** A baseline sits idle through the product's several trials, and must not start its own cold. */
const rouse = (lab: Lab, tenant: Tenant, events: number): Promise<number> => drain(lab, tenant, { events });

const withOrderingKeys: EventMaker = (run, n) =>
  `{"orderingKey":"key${n % 1000}",${spreadOver(100)(run, n).slice(1)}`;

export async function* throughput(lab: Lab): AsyncGenerator<Finding> {
  const { product, receiver, runs } = lab;
  const ceiling = await lab.ceiling.addTenant(endpointsOn(receiver, 100));
  const plain = await lab.plain.addTenant(endpointsOn(receiver, 100));
  const concurrencies = [
    `ceiling ${await tune(lab, 'ceiling', () => drain(lab, ceiling, { events: 6000 }))}`,
    `plain ${await tune(lab, 'plain', () => drain(lab, plain, { events: 600 }))}`,
  ];
  const spread = await product.addTenant(endpointsOn(receiver, 100));
  const single = await product.addTenant(
    endpointsOn(receiver, 1).map((spec) => ({ ...spec, maxConcurrency: 200 })),
  );
  const firstType = TYPES.slice(0, 1);
  const fanned = await product.addTenant(
    endpointsOn(receiver, 100).map((spec) => ({ ...spec, eventTypes: firstType })),
  );
  const ordered = await product.addTenant(
    endpointsOn(receiver, 100).map((spec) => ({ ...spec, ordered: true })),
  );
  const eventAt: EventMaker = (run, n) => eventText(String(firstType), run, n);
  await drain(lab, spread, { events: EVENTS });
  await endToEnd(lab, [spread], SINGLES, { events: 3000 });

  const drained = await alternate(runs, {
    product: () => drain(lab, spread, { events: EVENTS }),
    ceiling: () => rouse(lab, ceiling, 4000).then(() => drain(lab, ceiling, { events: EVENTS })),
    plain: () => rouse(lab, plain, 200).then(() => drain(lab, plain, { events: PLAIN_EVENTS })),
    single: () => drain(lab, single, { events: EVENTS, eventAt }),
    fanned: () => drain(lab, fanned, { events: EVENTS / 100, eventAt, fanOut: 100 }),
    ordered: () => drain(lab, ordered, { events: EVENTS, eventAt: withOrderingKeys }),
  });
  const [ours, top, usual] = [
    rate('Hookwright', drained.product),
    rate('ceiling', drained.ceiling),
    rate('plain', drained.plain),
  ];
  yield {
    measure: `draining a backlog over 100 endpoints (concurrency: ${concurrencies.join(', ')})`,
    figures: [ours, top, usual],
    checks: [atLeast(ours, 0.7, top), atLeast(ours, 5, usual)],
  };
  for (const [measure, rates, times] of [
    ['draining one endpoint with maxConcurrency 200', drained.single, 0.8],
    ['draining events that each go to 100 endpoints', drained.fanned, 0.8],
    ['draining in order, over 1,000 keys', drained.ordered, 0.7],
  ] as const) {
    const shape = rate('Hookwright', rates);
    yield {
      measure,
      figures: [shape],
      checks: [atLeast(shape, times, { ...ours, name: 'the 100-endpoint rate' })],
    };
  }

  for (const [measure, pace, events, name, baseline, baselineEvents, times] of [
    ['end to end, in batches of 100', BATCHES, EVENTS, 'ceiling', ceiling, EVENTS, 0.7],
    ['end to end, one event a request from 64 clients', SINGLES, 6000, 'plain', plain, 1000, 3],
  ] as const) {
    const concurrency = await tune(lab, name, () =>
      endToEnd(lab, [baseline], pace, { events: baselineEvents * 0.4 }),
    );
    const rates = await alternate(runs, {
      product: () => endToEnd(lab, [spread], pace, { events }),
      baseline: () => endToEnd(lab, [baseline], pace, { events: baselineEvents }),
    });
    const figures = [rate('Hookwright', rates.product), rate(name, rates.baseline)] as const;
    yield {
      measure: `${measure} (concurrency: ${name} ${concurrency})`,
      figures: [...figures],
      checks: [atLeast(figures[0], times, figures[1])],
    };
  }
}
