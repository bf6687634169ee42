import { z } from 'zod';
import { pageFields } from '../../../src/input/page.ts';
import { count } from '../../../src/input/words.ts';
import { listApiKeys } from '../../../src/organizations/api-keys.ts';
import { getOrganization, listOrganizations } from '../../../src/organizations/find-organizations.ts';
import { organizationQuery } from '../../../src/organizations/organization-input.ts';
import { input } from '../forms/controls.ts';
import { listing } from '../listing.ts';
import type { Page, Visit } from '../page.ts';
import { html, withQuery } from '../ui/html.ts';
import {
  addButton,
  badge,
  card,
  chips,
  copyable,
  emptyState,
  facts,
  linkButton,
  NONE,
  plainCard,
} from '../ui/parts.ts';
import { table } from '../ui/table.ts';
import { moment } from '../ui/times.ts';
import { environmentBadge, portalButton } from './open-portal.ts';

const keyQuery = z.strictObject(pageFields(z.guid()));

export const organizationPages: Page<Visit>[] = [
  {
    path: '/organizations',
    section: 'Organizations',
    needs: [],
    async show(visit) {
      const { services, path, base } = visit;
      const organizations = await listing(visit, {
        schema: organizationQuery,
        find: (query) => listOrganizations(services.db, query),
        filters: input({ name: 'q', label: 'Name or external ID' }),
        verb: 'Search',
      });
      const rows = table(organizations.rows, [
        [
          'Name',
          ({ id, name, suspended }) =>
            html`<a class="row-link" href="${path}/${id}">${name}</a> ${suspended && badge('warn', 'Suspended')}`,
          'main',
        ],
        ['External ID', ({ externalId }) => html`<code class="soft clipped">${externalId ?? NONE}</code>`],
        ['Plan', ({ plan }) => plan],
        [
          'Portal',
          ({ tenants }) =>
            html`<div class="actions unwrapped">${portalButton(visit, tenants.test, 'Test')}${portalButton(visit, tenants.live, 'Live')}</div>`,
        ],
      ]);
      const none = emptyState(
        'people',
        'No organizations yet',
        'Add one for each of your customers. It gets a test and a live tenant.',
      );
      const noMatch = emptyState(
        'search',
        'No organization matches',
        'Any part of its name or external ID will do.',
      );
      return {
        title: 'Organizations',
        lead: 'Your customers, newest first.',
        actions: addButton(`${base}/new-organization`, 'Add organization'),
        body: [organizations.filterBar, plainCard(organizations.show(rows, none, noMatch))],
      };
    },
  },
  {
    path: '/organizations/:uuid',
    section: 'Organizations',
    needs: [],
    async show(visit) {
      const {
        services: { db },
        params,
        base,
      } = visit;
      const organization = await getOrganization(db, params.uuid);
      const { id, tenants, alertEmails, allowPrivateTargets, rateLimit } = organization;
      const href = `${base}/organizations/${id}`;
      const keys = await listing(visit, { schema: keyQuery, find: (query) => listApiKeys(db, id, query) });
      const details = facts([
        ['ID', copyable(id, "the organization's ID")],
        ['External ID', organization.externalId],
        ['Plan', organization.plan],
        ['Alert addresses', alertEmails.length > 0 ? chips(alertEmails) : 'None'],
        ['Private targets', allowPrivateTargets.length > 0 ? chips(allowPrivateTargets) : 'None allowed'],
        ['Requests a second', `${count(rateLimit.publish)} publishing, ${count(rateLimit.other)} other`],
        ['Created', moment(organization.createdAt)],
      ]);
      const tenantTable = table(Object.entries(tenants), [
        ['Mode', ([environment]) => environmentBadge(environment)],
        [
          'Tenant ID',
          ([environment, tenantId]) => copyable(tenantId, `the ${environment} tenant's ID`),
          'main',
        ],
        [
          'Portal',
          ([environment, tenantId]) => portalButton(visit, tenantId, `Open ${environment} portal`),
          'number',
        ],
      ]);
      const keyTable = table(keys.rows, [
        ['Mode', ({ environment }) => environmentBadge(environment)],
        [
          'Key',
          ({ name, hint, scopes }) =>
            html`<b>${name}</b> <code>${hint}</code><small>${scopes.join(', ')}</small>`,
          'main',
        ],
        ['Created', ({ createdAt }) => moment(createdAt), 'number'],
        ['Action', (key) => linkButton(`${href}/keys/${key.id}/revoke`, 'Revoke', 'small'), 'number'],
      ]);
      const none = emptyState('key', 'No keys', 'A key publishes or manages webhooks for one tenant.');
      return {
        title: organization.name,
        up: ['Organizations', `${base}/organizations`],
        badge: organization.suspended && badge('warn', 'Suspended'),
        actions: [
          linkButton(withQuery(`${base}/audit-log`, { organizationId: id }), 'Audit log'),
          linkButton(`${href}/recover`, 'Recover from an outage'),
          linkButton(`${href}/delete`, 'Delete'),
          linkButton(`${href}/edit`, 'Edit'),
        ],
        body: [
          card('Details', details),
          card('Tenants', tenantTable),
          card('API keys', keys.show(keyTable, none), linkButton(`${href}/new-key`, 'Create key', 'small')),
        ],
      };
    },
  },
];
