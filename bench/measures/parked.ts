import { setTimeout as sleep } from 'node:timers/promises';
import { type Finding, figure, round, under } from '../findings.ts';
import { addHistory, settleHistory } from '../history.ts';
import type { Lab } from '../lab.ts';
import { comparePages, type LogPage, timePages } from '../log-pages.ts';
import { endpointsOn } from '../trials.ts';
import { cpuDuring, redisInfo, residentMb } from '../usage.ts';

const REST_MS = 20_000;

/** An endpoint that is always full, at two attempts of five seconds. Its few successes lie behind all that waits. */
export async function* parked(lab: Lab): AsyncGenerator<Finding> {
  const { product, receiver, size } = lab;
  const tenant = await product.addTenant(
    endpointsOn(receiver, 1, 5000).map((spec) => ({ ...spec, maxConcurrency: 2 })),
  );
  const endpointId = String(tenant.endpointIds[0]);
  await tenant.hold(true);
  const pages = ['pending', 'delivering', 'failed', 'delivered'].flatMap((status): LogPage[] => [
    [status, tenant, { status }],
    [`endpoint and ${status}`, tenant, { endpointId, status }],
  ]);
  await addHistory(lab, tenant, { count: 200, hoursAgo: [12, 11], status: 'delivered' });
  await addHistory(lab, tenant, { count: size / 10, hoursAgo: [10, 9], status: 'pending' });
  const before = await timePages(pages);
  await addHistory(lab, tenant, { count: size * 0.9, hoursAgo: [9, 0], status: 'pending' });
  await settleHistory(lab);
  const after = await timePages(pages);
  await tenant.hold(false);

  const shares: number[] = [];
  while (shares.length < lab.runs) {
    const usage = await cpuDuring(lab, () => sleep(REST_MS));
    shares.push((100 * Object.values(usage).reduce((sum, ms) => sum + ms)) / REST_MS);
  }
  if ((await receiver.count('history')) === 0) throw new Error('Nothing of the backlog was sent.');
  const cpu = figure('all parts', '% of a core', shares);
  const redis = figure('Redis', 'MB', [(await redisInfo(lab, 'used_memory_rss')) / 2 ** 20]);
  const api = figure('api', 'MB', [residentMb(product.server?.pid)]);
  const worker = figure('worker', 'MB', [residentMb(product.workers[0]?.pid)]);
  await tenant.hold(true);
  yield {
    measure: `${round(size)} deliveries parked on one endpoint`,
    figures: [redis, api, worker, cpu],
    checks: [under(redis, 100), under(api, 400), under(worker, 400), under(cpu, 5)],
  };
  yield comparePages(`a page of that endpoint's log, against ${round(size / 10)} parked`, after, before);
}
