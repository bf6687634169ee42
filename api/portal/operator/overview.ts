import type { z } from 'zod';
import { adminIncidentQuery, listOpenIncidents } from '../../../src/alerts/incidents.ts';
import { type backlogEntry, listBacklog } from '../../../src/log/backlog.ts';
import { listing } from '../listing.ts';
import type { Page, Visit } from '../page.ts';
import { type Html, html } from '../ui/html.ts';
import { whatHappened } from '../ui/incident-words.ts';
import { badge, card, count, emptyState, live, type Tone } from '../ui/parts.ts';
import { table } from '../ui/table.ts';
import { relative, roughly } from '../ui/times.ts';
import { environmentBadge, portalButton } from './open-portal.ts';

const BACKLOG_SHOWN = 25;

const REASONS: Record<z.output<typeof backlogEntry>['reason'], [Tone, string]> = {
  suspended: ['quiet', 'Suspended'],
  off: ['bad', 'Endpoint off'],
  paused: ['quiet', 'Paused'],
  held: ['info', 'Asked to wait'],
  own_trouble: ['bad', 'Our own trouble'],
  retrying: ['warn', 'Retrying'],
  rate_limited: ['info', 'Rate limit'],
  at_concurrency: ['info', 'At its concurrency'],
  waiting_for_worker: ['bad', 'Waiting for a worker'],
};

type Whose = Record<'organizationId' | 'organizationName' | 'tenantId' | 'endpointId', string>;

export const overviewPage: Page<Visit> = {
  path: '',
  section: 'Overview',
  needs: [],
  async show(visit) {
    const {
      services: { db, directory },
      base,
    } = visit;
    const incidents = await listing(visit, {
      schema: adminIncidentQuery,
      find: (query) => listOpenIncidents(db, query),
    });
    const backlog = await listBacklog(db, { limit: BACKLOG_SHOWN });
    const waiting = await Promise.all(
      backlog.data.map(async (entry) => ({
        ...entry,
        environment: (await directory.tenantById(entry.tenantId))?.environment,
      })),
    );
    const owner = (row: Whose, detail: string): Html =>
      html`<a class="row-link" href="${base}/organizations/${row.organizationId}">${row.organizationName}</a><small>${detail}</small>`;
    const open = (row: Whose): Html =>
      portalButton(visit, row.tenantId, 'Open endpoint', `/endpoints/${row.endpointId}`);
    const incidentTable = table(
      incidents.rows,
      [
        ['Mode', ({ environment }) => environmentBadge(environment)],
        ['Organization', (row) => owner(row, whatHappened(row.troubles)), 'main'],
        ['Began', ({ openedAt }) => relative(openedAt), 'number'],
        ['Portal', open, 'number'],
      ],
      ({ id }) => id,
    );
    const backlogTable = table(
      waiting,
      [
        ['Mode', ({ environment }) => environmentBadge(environment)],
        ['Organization', (row) => owner(row, row.endpointId), 'main'],
        ['Why', ({ reason, cause }) => [badge(...REASONS[reason]), cause && html`<small>${cause}</small>`]],
        ['Waiting', (row) => count(row.waiting), 'number'],
        ['Oldest', ({ oldestAgeSeconds }) => roughly(oldestAgeSeconds), 'number'],
        ['Portal', open, 'number'],
      ],
      ({ tenantId, endpointId }) => `${tenantId}/${endpointId}`,
    );
    return {
      title: 'Overview',
      lead: 'What is in trouble or waiting, over all organizations.',
      body: [
        live(
          'incidents',
          card(
            'Open incidents',
            incidents.show(
              incidentTable,
              emptyState(
                'check',
                'No open incidents',
                'An endpoint that keeps failing or is switched off appears here.',
              ),
            ),
          ),
        ),
        live(
          'backlog',
          card('Backlog', [
            waiting.length > 0
              ? backlogTable
              : emptyState(
                  'check',
                  'Nothing is waiting',
                  'The endpoints with the most waiting deliveries appear here.',
                ),
            backlog.nextCursor &&
              html`<p class="card-note">The ${BACKLOG_SHOWN} largest. GET /v1/admin/backlog lists them all.</p>`,
          ]),
        ),
      ],
    };
  },
};
