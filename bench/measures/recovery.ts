import { randomUUID } from 'node:crypto';
import { type Finding, figure, under } from '../findings.ts';
import type { Lab } from '../lab.ts';
import { now } from '../payload.ts';
import { BATCHES, pour } from '../publishing.ts';
import { endpointsOn, spreadOver } from '../trials.ts';

const SMALL_HEAP = '--max-old-space-size=128 --max-semi-space-size=16';

/** One run. A worker that read all the missed events at once would die, and they would not arrive. */
export async function* recovery({ product, receiver, size }: Lab): AsyncGenerator<Finding> {
  const missed = size / 10;
  const tenant = await product.addTenant(
    endpointsOn(receiver, 1).map((spec) => ({ ...spec, maxConcurrency: 1000 })),
  );
  const path = `/v1/webhook-endpoints/${tenant.endpointIds[0]}`;
  const run = randomUUID();
  await tenant.api.call(tenant.token, 'PATCH', path, { isActive: false });
  await pour([tenant], missed, BATCHES, (n) => spreadOver(1)(run, n));
  await tenant.api.call(tenant.token, 'PATCH', path, { isActive: true });
  await product.setWorkers(1, { NODE_OPTIONS: SMALL_HEAP });

  product.takeWorkerPeakMb();
  const start = now();
  await tenant.api.call(tenant.token, 'POST', `${path}/recover`, {});
  const { lastAt } = await receiver.collect(run, missed, tenant.secrets);
  const memory = figure("the worker's peak", 'MB', [product.takeWorkerPeakMb()]);
  await product.setWorkers(1);
  await tenant.remove();
  await product.forgetDeleted();
  yield {
    measure: `recovering ${missed.toLocaleString('en')} missed events, with a heap of 128 MB`,
    figures: [figure('Hookwright', '/s', [missed / ((lastAt - start) / 1000)]), memory],
    checks: [under(memory, 512)],
  };
}
