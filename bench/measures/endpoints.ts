import { atLeast, type Finding, figure, round } from '../findings.ts';
import type { ProductTenant } from '../hookwright.ts';
import type { Lab } from '../lab.ts';
import { BATCHES } from '../publishing.ts';
import { alternate, endpointsOn, endToEnd } from '../trials.ts';

/** A tenant has at most 100 endpoints, so many endpoints are many tenants. */
export async function* endpoints(lab: Lab): AsyncGenerator<Finding> {
  const count = lab.size / 10_000;
  const tenants: ProductTenant[] = [];
  while (tenants.length < count) {
    const some = Array.from({ length: Math.min(10, count - tenants.length) });
    tenants.push(
      ...(await Promise.all(some.map(() => lab.product.addTenant(endpointsOn(lab.receiver, 100))))),
    );
  }
  const trial = (among: ProductTenant[]) => () =>
    endToEnd(lab, among, BATCHES, { events: lab.size / 50 / among.length });
  const trials = { many: trial(tenants), few: trial(tenants.slice(0, 1)) };
  await alternate(1, trials);
  const rates = await alternate(lab.runs, trials);
  const [many, few] = [
    figure(`${round(count * 100)} endpoints`, '/s', rates.many),
    figure('100 endpoints', '/s', rates.few),
  ];
  yield {
    measure: 'end to end, over many warmed endpoints on four hosts',
    figures: [many, few],
    checks: [atLeast(many, 0.85, few)],
  };
}
