import { count } from '../../../src/input/words.ts';
import { type BacklogEntry, backlogQuery, listBacklog } from '../../../src/log/backlog.ts';
import { listing } from '../listing.ts';
import type { Page, Visit } from '../page.ts';
import { type Html, html } from '../ui/html.ts';
import { card, emptyState, plainCard } from '../ui/parts.ts';
import { table } from '../ui/table.ts';
import { relative } from '../ui/times.ts';
import { endpointButton, endpointCell, ownerLink, reasonBadge } from './endpoint-rows.ts';

const LARGEST_SHOWN = 10;

const nothingWaits = (): Html =>
  emptyState('check', 'Nothing is waiting', 'The endpoints with the most waiting deliveries appear here.');

function backlogTable(visit: Visit, entries: BacklogEntry[]): Html {
  return table(
    entries,
    [
      ['Endpoint', (row) => endpointCell(row.endpointUrl, row.cause, ownerLink(visit, row)), 'main'],
      ['Why', ({ reason }) => reasonBadge(reason)],
      ['Waiting', ({ waiting }) => count(waiting), 'number'],
      ['Oldest', ({ oldestReceivedAt }) => relative(oldestReceivedAt), 'number'],
      ['Portal', ({ tenantId, endpointId }) => endpointButton(visit, tenantId, endpointId), 'number'],
    ],
    ({ tenantId, endpointId }) => `backlog-${tenantId}/${endpointId}`,
  );
}

/** Ranking the endpoints reads every waiting delivery, so a page that refreshes itself does it only while those are few. */
export async function backlogCard(visit: Visit, isHuge: boolean): Promise<Html> {
  const all = html`<a href="${visit.base}/backlog">See the whole backlog</a>`;
  if (isHuge) {
    const advice =
      'It is too large to rank on each refresh. Its own page shows whose it is, and why it waits.';
    return card('Backlog', emptyState('layers', 'Very many deliveries are waiting', advice), all);
  }
  const { data, nextCursor } = await listBacklog(visit.services.db, { limit: LARGEST_SHOWN });
  return card('Backlog', data.length > 0 ? backlogTable(visit, data) : nothingWaits(), nextCursor && all);
}

export const backlogPage: Page<Visit> = {
  path: '/backlog',
  section: 'Overview',
  needs: [],
  async show(visit) {
    const { rows, show } = await listing(visit, {
      schema: backlogQuery,
      find: (query) => listBacklog(visit.services.db, query),
    });
    return {
      title: 'Backlog',
      up: ['Overview', visit.base],
      lead: 'The endpoints with waiting deliveries, those with the most first.',
      body: plainCard(show(backlogTable(visit, rows), nothingWaits())),
    };
  },
};
