import type { BaselineName } from '../baselines/start-baseline.ts';
import { atLeast, type Finding, rate } from '../findings.ts';
import type { Lab } from '../lab.ts';
import { eventText, TYPES } from '../payload.ts';
import { alternate, drain, type EventMaker, endpointsOn, spreadOver } from '../trials.ts';
import { tune } from '../tune.ts';

const EVENTS = 20_000;
/** Fewer, so that its runs take about as long. */
const PLAIN_EVENTS = 1500;

const withOrderingKeys: EventMaker = (run, n) =>
  `{"orderingKey":"key${n % 1000}",${spreadOver(100)(run, n).slice(1)}`;

/** Its trial starts with a short one, since a baseline sits idle through the others' and must not start its own cold. */
async function tunedDrain(
  lab: Lab,
  name: BaselineName,
  events: number,
): Promise<[string, () => Promise<number>]> {
  const tenant = await (await lab.baseline(name)).addTenant(endpointsOn(lab.receiver, 100));
  const concurrency = await tune(lab, name, () => drain(lab, tenant, { events: events * 0.4 }));
  return [
    `${name} ${concurrency}`,
    () => drain(lab, tenant, { events: events * 0.2 }).then(() => drain(lab, tenant, { events })),
  ];
}

export async function* draining(lab: Lab): AsyncGenerator<Finding> {
  const { product, receiver, runs } = lab;
  const baselines = {
    ceiling: await tunedDrain(lab, 'ceiling', EVENTS),
    graphile: await tunedDrain(lab, 'graphile', EVENTS),
    grouped: await tunedDrain(lab, 'graphile_grouped', EVENTS),
    plain: await tunedDrain(lab, 'plain', PLAIN_EVENTS),
  };
  const hundred = (options = {}) =>
    product.addTenant(endpointsOn(receiver, 100).map((spec) => ({ ...spec, ...options })));
  const firstType = TYPES.slice(0, 1);
  const spread = await hundred();
  const fanned = await hundred({ eventTypes: firstType });
  const ordered = await hundred({ ordered: true });
  const single = await product.addTenant(
    endpointsOn(receiver, 1).map((spec) => ({ ...spec, maxConcurrency: 200 })),
  );
  const eventAt: EventMaker = (run, n) => eventText(String(firstType), run, n);
  await drain(lab, spread, { events: EVENTS });

  const drained = await alternate(runs, {
    product: () =>
      drain(lab, spread, { events: EVENTS * 0.2 }).then(() => drain(lab, spread, { events: EVENTS })),
    single: () => drain(lab, single, { events: EVENTS, eventAt }),
    fanned: () => drain(lab, fanned, { events: EVENTS / 100, eventAt, fanOut: 100 }),
    ordered: () => drain(lab, ordered, { events: EVENTS, eventAt: withOrderingKeys }),
    ceiling: baselines.ceiling[1],
    grouped: baselines.grouped[1],
    plain: baselines.plain[1],
    graphile: baselines.graphile[1],
  });
  const ours = rate('Hookwright', drained.product);
  const [graphile, ceiling, plain] = [
    rate('Graphile Worker', drained.graphile),
    rate('ceiling', drained.ceiling),
    rate('plain', drained.plain),
  ];
  yield {
    measure: `draining a backlog over 100 endpoints (concurrency: ${Object.values(baselines)
      .map(([label]) => label)
      .join(', ')})`,
    figures: [ours, graphile, rate('Graphile Worker, grouped log', drained.grouped), ceiling, plain],
    checks: [atLeast(ours, 1, graphile), atLeast(ours, 0.7, ceiling), atLeast(ours, 5, plain)],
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
}
