import { setTimeout as sleep } from 'node:timers/promises';
import { type Delivery, HookwrightError, type ListDeliveriesQuery } from '../../client/hookwright.ts';
import { DELIVERY_COLUMNS } from './delivery-columns.ts';
import { LogWatch, stateOf } from './log-watch.ts';
import { outageRemarks } from './outage-remarks.ts';
import type { Remote } from './remote-command.ts';
import { stopSignal } from './stop-signal.ts';

const PAUSE_MS = 500;

/** Prints the last `count` deliveries, oldest first, and then each change. */
export async function followLog(
  { client, output }: Remote,
  query: ListDeliveriesQuery,
  count: number,
): Promise<void> {
  const signal = stopSignal();
  const { status, ...filters } = query;
  const watch = new LogWatch(client, filters);
  const outage = outageRemarks(output, 'Trying again.', 'Connected again.');
  try {
    // The watch starts first, so that nothing falls between the two. What both find is printed once.
    await watch.changes({ signal });
    const printed = new Map<string, Delivery>();
    for await (const delivery of client.listDeliveries(
      { ...query, limit: Math.min(count, 200) },
      { signal },
    )) {
      if (printed.set(delivery.id, delivery).size === count) break;
    }
    await output.table([...printed.values()].reverse(), DELIVERY_COLUMNS);
    output.remark('Following the log. Ctrl-C stops.');

    for (; ; printed.clear()) {
      const changes = await watch.changes({ signal, retries: Infinity, onRetry: outage.away });
      outage.back();
      const news = changes.filter((delivery) => stateOf(delivery) !== stateOf(printed.get(delivery.id)));
      await output.table(
        news.filter((delivery) => !status || delivery.status === status),
        DELIVERY_COLUMNS,
      );
      await sleep(PAUSE_MS);
    }
  } catch (error) {
    if (!(error instanceof HookwrightError && error.code === 'aborted')) throw error;
  }
}
