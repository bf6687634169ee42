import { atLeast, type Finding, rate } from '../findings.ts';
import type { Lab } from '../lab.ts';
import { ORDER_SCHEMA, ORDER_TYPES, orderText, TYPES } from '../payload.ts';
import { BATCHES, SINGLES } from '../publishing.ts';
import { alternate, type EventMaker, endpointsOn, endToEnd, spreadOver } from '../trials.ts';
import { tune } from '../tune.ts';

const small = { types: TYPES, eventAt: spreadOver(100) };
const large: { types: string[]; eventAt: EventMaker } = { types: ORDER_TYPES, eventAt: orderText };

/** Plain gets fewer events, so that its runs take about as long. */
const ROWS = [
  {
    measure: 'in batches of 100',
    ...small,
    pace: BATCHES,
    events: [20_000, 20_000],
    against: 'ceiling',
    times: 0.65,
  },
  {
    measure: 'one event a request from 64 clients',
    ...small,
    pace: SINGLES,
    events: [10_000, 1500],
    against: 'plain',
    times: 7,
  },
  {
    measure: '20 KB events with a schema, in batches',
    ...large,
    pace: BATCHES,
    events: [6000, 6000],
    against: 'ceiling',
    times: 0.6,
  },
] as const;

/** From the first publish to the last arrival. */
export async function* publishing(lab: Lab): AsyncGenerator<Finding> {
  for (const type of ORDER_TYPES) await lab.product.defineType(type, { schema: ORDER_SCHEMA });
  for (const {
    measure,
    types,
    eventAt,
    pace,
    events: [events, baselineEvents],
    against,
    times,
  } of ROWS) {
    const endpoints = () =>
      endpointsOn(lab.receiver, 100).map((spec, n) => ({ ...spec, eventTypes: types.slice(n, n + 1) }));
    const ours = await lab.product.addTenant(endpoints());
    const theirs = await (await lab.baseline(against)).addTenant(endpoints());
    const concurrency = await tune(lab, against, () =>
      endToEnd(lab, [theirs], pace, { events: baselineEvents * 0.4, eventAt }),
    );
    await endToEnd(lab, [ours], pace, { events, eventAt });
    const rates = await alternate(lab.runs, {
      product: () => endToEnd(lab, [ours], pace, { events, eventAt }),
      baseline: () => endToEnd(lab, [theirs], pace, { events: baselineEvents, eventAt }),
    });
    const figures = [rate('Hookwright', rates.product), rate(against, rates.baseline)] as const;
    yield {
      measure: `end to end, ${measure} (concurrency: ${against} ${concurrency})`,
      figures: [...figures],
      checks: [atLeast(figures[0], times, figures[1])],
    };
  }
}
