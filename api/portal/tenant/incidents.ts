import { incidentQuery, listIncidents } from '../../../src/alerts/incidents.ts';
import { Endpoint } from '../../../src/endpoints/endpoint-entities.ts';
import { listing } from '../listing.ts';
import { type Page, READ } from '../page.ts';
import { type Html, html } from '../ui/html.ts';
import { badge, emptyState, live, plainCard } from '../ui/parts.ts';
import { table } from '../ui/table.ts';
import { relative, roughly } from '../ui/times.ts';
import { offOrOnNow, whatHappened } from '../words/endpoint-words.ts';
import { endpointLink, endpointNames } from './endpoint-parts.ts';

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
    const named = await services.db.em.find(
      Endpoint,
      { tenantKey: tenant.key, id: { $in: incidents.rows.map(({ endpointId }) => endpointId) } },
      { fields: ['id', 'url', 'deletedAt'], orderBy: { key: 'asc' } },
    );
    const story = ({ endpointId, openedAt, closedAt, troubles }: (typeof incidents.rows)[number]): Html => {
      // Of those that have had its id, it is the first that outlived the incident's start.
      const own = named.find(
        ({ id, deletedAt }) => id === endpointId && !(deletedAt && deletedAt < openedAt),
      );
      const endpoint = { endpointId, endpointUrl: own?.url, endpointDeleted: !own || Boolean(own.deletedAt) };
      const to = endpoints.destination(endpoint);
      const now =
        to && (to.isActive || !closedAt) && troubles.includes('disabled') && offOrOnNow(to.isActive);
      return html`${endpointLink(visit, endpoint)}<small class="wrapping">${whatHappened(troubles)} ${now}</small>`;
    };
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
        ['Endpoint', story, 'main'],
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
