import type { Contender, Tenant } from '../contender.ts';
import { atLeast, type Figure, type Finding, figure } from '../findings.ts';
import type { Lab } from '../lab.ts';
import { eventText, TYPES } from '../payload.ts';
import { BATCHES, SINGLES } from '../publishing.ts';
import { alternate, drain, type EventMaker, endpointsOn, endToEnd, spreadOver } from '../trials.ts';

const EVENTS = 15_000;
/** Fewer, so that its runs take about as long. */
const PLAIN_EVENTS = 1200;

const rate = (name: string, runs: number[]): Figure => figure(name, '/s', runs);

/** Warms a baseline up, and leaves it at whichever concurrency drains fastest. */
async function tune(
  lab: Lab,
  baseline: Contender,
  events: number,
  choices: number[],
): Promise<{ tenant: Tenant; concurrency: number }> {
  const tenant = await baseline.addTenant(endpointsOn(lab.receiver, 100));
  await baseline.setConcurrency(Math.max(...choices));
  await drain(lab, tenant, { events });
  let best = { concurrency: 0, rate: 0 };
  for (const concurrency of choices) {
    await baseline.setConcurrency(concurrency);
    const rate = await drain(lab, tenant, { events });
    if (rate > best.rate) best = { concurrency, rate };
  }
  await baseline.setConcurrency(best.concurrency);
  return { tenant, concurrency: best.concurrency };
}

/** A baseline sits idle through the product's several trials, and must not start its own cold. */
const rouse = (lab: Lab, tenant: Tenant, events: number): Promise<number> => drain(lab, tenant, { events });

const withOrderingKeys: EventMaker = (run, n) =>
  `{"orderingKey":"key${n % 1000}",${spreadOver(100)(run, n).slice(1)}`;

export async function* throughput(lab: Lab): AsyncGenerator<Finding> {
  const { product, receiver, runs } = lab;
  const ceiling = await tune(lab, lab.ceiling, 6000, [50, 200, 1000]);
  const plain = await tune(lab, lab.plain, 600, [10, 40, 160]);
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
    ceiling: () =>
      rouse(lab, ceiling.tenant, 4000).then(() => drain(lab, ceiling.tenant, { events: EVENTS })),
    plain: () => rouse(lab, plain.tenant, 200).then(() => drain(lab, plain.tenant, { events: PLAIN_EVENTS })),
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
    measure: `draining a backlog over 100 endpoints (concurrency: ceiling ${ceiling.concurrency}, plain ${plain.concurrency})`,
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
    await rouse(lab, baseline.tenant, baselineEvents / 4);
    const rates = await alternate(runs, {
      product: () => endToEnd(lab, [spread], pace, { events }),
      baseline: () => endToEnd(lab, [baseline.tenant], pace, { events: baselineEvents }),
    });
    const figures = [rate('Hookwright', rates.product), rate(name, rates.baseline)] as const;
    yield { measure, figures: [...figures], checks: [atLeast(figures[0], times, figures[1])] };
  }
}
