import { type Figure, type Finding, figure, round, under } from './findings.ts';
import type { ProductTenant } from './hookwright.ts';
import { now } from './payload.ts';

export type LogPage = [name: string, tenant: ProductTenant, query: Record<string, string>, list?: 'events'];

/** Milliseconds for each page, over HTTP, after two reads to warm up. */
export async function timePages(pages: LogPage[]): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [name, { api, token }, query, list = 'webhook-deliveries'] of pages) {
    const times: number[] = [];
    while (times.length < 9) {
      const start = now();
      await api.call(token, 'GET', `/v1/${list}?${new URLSearchParams(query)}`);
      times.push(now() - start);
    }
    figures.push(figure(name, 'ms', times.slice(2)));
  }
  return figures;
}

/** A page may take twice as long as it did, or 20 ms. Shows the pages that miss that, or else the nearest. */
export function comparePages(measure: string, large: Figure[], small: Figure[]): Finding {
  const checks = large
    .map(({ name, median }, index) => {
      const before = small[index]?.median ?? 0;
      const share = median / Math.max(20, 2 * before);
      return { result: `${name} ${median.toFixed(1)} ms, from ${before.toFixed(1)} ms`, share };
    })
    .sort((a, b) => b.share - a.share)
    .filter(({ share }, index) => share > 1 || index === 0)
    .map(({ result, share }) => ({ result, target: 'within 2 × or 20 ms', met: share <= 1 }));
  return { measure, figures: large, checks };
}

/** Reads searches that find nothing to their ends, through all of the tenant's events and deliveries. */
export async function timeSearches(measure: string, { api, token }: ProductTenant): Promise<Finding> {
  const finding: Finding = { measure, figures: [], checks: [] };
  for (const list of ['events', 'webhook-deliveries']) {
    const times: number[] = [];
    const query = new URLSearchParams({ q: 'Order-4711-Å' });
    for (let isOver = false; !isOver; ) {
      const start = now();
      const page = await api.call<{ data: unknown[]; nextCursor: string | null }>(
        token,
        'GET',
        `/v1/${list}?${query}`,
      );
      times.push(now() - start);
      if (page.data.length > 0) throw new Error(`A search of ${list} found a text that no event has.`);
      if (page.nextCursor) query.set('cursor', page.nextCursor);
      else isOver = true;
    }
    const slowest = figure(`${list}, the slowest of ${round(times.length)} pages`, 'ms', [
      Math.max(...times),
    ]);
    finding.figures.push(slowest, figure('all of them', 's', [times.reduce((sum, ms) => sum + ms) / 1000]));
    finding.checks.push(under(slowest, 500));
  }
  return finding;
}
