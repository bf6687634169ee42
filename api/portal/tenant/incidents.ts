import { incidentQuery, listIncidents } from '../../../src/alerts/incidents.ts';
import { listing } from '../listing.ts';
import { type Page, READ } from '../page.ts';
import { html } from '../ui/html.ts';
import { whatHappened } from '../ui/incident-words.ts';
import { badge, emptyState, live, plainCard } from '../ui/parts.ts';
import { table } from '../ui/table.ts';
import { relative, roughly } from '../ui/times.ts';
import { endpointNames } from './endpoint-parts.ts';

export const incidentsPage: Page = {
  path: '/incidents',
  section: 'Incidents',
  needs: READ,
  async show(visit) {
    const { services, tenant } = visit;
    const incidents = await listing(visit, {
      schema: incidentQuery,
      find: (query) => listIncidents(services.db, tenant, query),
    });
    const endpoints = await endpointNames(visit);
    const rows = table(
      incidents.rows,
      [
        [
          'State',
          ({ closedReason }) =>
            closedReason === 'recovered'
              ? badge('good', 'Recovered', 'check')
              : closedReason
                ? badge('quiet', 'Deleted')
                : badge('bad', 'Open', 'warning'),
        ],
        [
          'Endpoint',
          ({ endpointId, troubles }) =>
            html`${endpoints.link(endpointId)}<small>${whatHappened(troubles)}</small>`,
          'main',
        ],
        ['Began', ({ openedAt }) => relative(openedAt), 'number'],
        [
          'Lasted',
          ({ openedAt, closedAt }) =>
            closedAt ? roughly((closedAt.getTime() - openedAt.getTime()) / 1000) : 'Ongoing',
          'number',
        ],
      ],
      ({ id }) => id,
    );
    const none = emptyState(
      'check',
      'No incidents',
      'One opens when an endpoint fails five times in a row, has a delivery abandoned or is switched off.',
    );
    return {
      title: 'Incidents',
      lead: "Each is one endpoint's spell of trouble, and ends at its next success.",
      body: live('incidents', plainCard(incidents.show(rows, none))),
    };
  },
};
