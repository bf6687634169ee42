import { atLeast, type Figure, type Finding, figure, round } from '../findings.ts';
import { addHistory, settleHistory, trialEvents } from '../history.ts';
import type { ProductTenant } from '../hookwright.ts';
import type { Lab } from '../lab.ts';
import { comparePages, type LogPage, timePages, timeSearches } from '../log-pages.ts';
import { TYPES } from '../payload.ts';
import { BATCHES } from '../publishing.ts';
import { endpointsOn, endToEnd } from '../trials.ts';

const hoursAgo = (hours: number): string => new Date(Date.now() - hours * 3_600_000).toISOString();

async function pagesOf(huge: ProductTenant, small: ProductTenant): Promise<LogPage[]> {
  const endpointId = String(huge.endpointIds[0]);
  const old = await huge.api.call<{ data: { eventId: string }[]; nextCursor: string }>(
    huge.token,
    'GET',
    `/v1/webhook-deliveries?until=${hoursAgo(460)}`,
  );
  const statuses = ['pending', 'delivering', 'failed', 'delivered', 'abandoned'];
  return [
    ['no filter', huge, {}],
    ['a small, old tenant', small, {}],
    ['a deep cursor', huge, { cursor: old.nextCursor }],
    ['endpoint', huge, { endpointId }],
    ['event', huge, { eventId: String(old.data[0]?.eventId) }],
    ['a common type', huge, { eventType: String(TYPES[0]) }],
    ['a rare type', huge, { eventType: 'bench.rare' }],
    ['an absent type and endpoint', huge, { eventType: 'bench.absent', endpointId }],
    ['since', huge, { since: hoursAgo(-1) }],
    ['until', huge, { until: hoursAgo(460) }],
    ...statuses.map((status): LogPage => [status, huge, { status }]),
    ...statuses.map((status): LogPage => [`endpoint and ${status}`, huge, { endpointId, status }]),
    ['events', huge, {}, 'events'],
    ['events of a rare type', huge, { type: 'bench.rare' }, 'events'],
    ['events of an absent subject', huge, { subject: 'nobody' }, 'events'],
  ];
}

/** One huge tenant, whose rare rows are its oldest, and a small tenant that is older still. */
export async function* stored(lab: Lab): AsyncGenerator<Finding> {
  const { product, receiver, size, runs } = lab;
  const events = trialEvents(lab);
  const huge = await product.addTenant(endpointsOn(receiver, 100));
  const small = await product.addTenant(endpointsOn(receiver, 1));
  await addHistory(lab, small, { count: 200, hoursAgo: [500, 490], status: 'delivered' });
  await addHistory(lab, huge, { count: 200, hoursAgo: [490, 480], status: 'abandoned', type: 'bench.rare' });
  const deliver = (): Promise<number> => endToEnd(lab, [huge], BATCHES, { events });

  const growTo = async (
    total: number,
    hours: [number, number],
  ): Promise<{ rate: Figure; pages: Figure[] }> => {
    const [now] = await product.db.sql<{ count: number }>('select count(*)::integer from deliveries');
    const count = Math.max(size / 20, total - (now?.count ?? 0));
    await addHistory(lab, huge, { count, hoursAgo: hours, status: 'delivered' });
    await settleHistory(lab);
    const pages = await timePages(await pagesOf(huge, small));
    // The first write to each page after a checkpoint logs the whole page.
    await deliver();
    const rates: number[] = [];
    while (rates.length < runs) rates.push(await deliver());
    return { rate: figure(`${round(count + (now?.count ?? 0))} stored`, '/s', rates), pages };
  };
  const before = await growTo(size / 10, [480, 432]);
  const after = await growTo(size, [432, 1]);
  yield {
    measure: 'end to end, with a long history',
    figures: [after.rate, before.rate],
    checks: [atLeast(after.rate, 0.85, before.rate)],
  };
  yield comparePages(
    `a page of the log, with ${after.rate.name} against ${before.rate.name}`,
    after.pages,
    before.pages,
  );
  yield await timeSearches(`a search that finds nothing, with ${after.rate.name}`, huge);
}
