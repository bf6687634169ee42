import { atLeast, type Figure, type Finding, figure } from '../findings.ts';
import type { Lab } from '../lab.ts';
import { drain, endpointsOn } from '../trials.ts';

export async function* scaling(lab: Lab): AsyncGenerator<Finding> {
  const tenant = await lab.product.addTenant(endpointsOn(lab.receiver, 100, 200));
  const figures: Figure[] = [];
  for (const workers of [1, 2, 4]) {
    await lab.product.setWorkers(workers, { WORKER_CONCURRENCY: '25' });
    await drain(lab, tenant, { events: 100 * workers });
    const rates: number[] = [];
    while (rates.length < lab.runs) rates.push(await drain(lab, tenant, { events: 300 * workers }));
    figures.push(figure(workers === 1 ? '1 worker' : `${workers} workers`, '/s', rates));
  }
  await lab.product.setWorkers(1);
  const [one, two, four] = figures as [Figure, Figure, Figure];
  yield {
    measure: 'workers of concurrency 25, receivers that take 200 ms',
    figures,
    checks: [atLeast(two, 1.8, one), atLeast(four, 3.6, one)],
  };
}
