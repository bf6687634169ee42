import { ACTIONS } from '../../../src/audit/actions.ts';
import type { AdminAuditEntry } from '../../../src/audit/entry-view.ts';
import { adminAuditQuery, listAdminAuditLog } from '../../../src/audit/find-entries.ts';
import { auditFilters, auditLogView, placeInPortal } from '../audit/log-view.ts';
import { input } from '../forms/controls.ts';
import { listing } from '../listing.ts';
import type { Page, Visit } from '../page.ts';
import { type Content, type Html, html, withQuery } from '../ui/html.ts';
import { environmentBadge, portalButton } from './open-portal.ts';

function linked(visit: Visit, { target, tenantId }: AdminAuditEntry, name: Html): Content {
  if (tenantId) return [name, portalButton(visit, tenantId, 'Open in the portal', placeInPortal(target))];
  const place = target.type === 'organization' ? `organizations/${target.id}` : `catalog/${target.id}/edit`;
  return html`<a href="${visit.base}/${place}">${name}</a>`;
}

export const operatorAuditPage: Page<Visit> = {
  path: '/audit-log',
  section: 'Audit log',
  needs: [],
  async show(visit) {
    const { services, base, path } = visit;
    const entries = await listing(visit, {
      schema: adminAuditQuery,
      find: (query) => listAdminAuditLog(services.db, query),
      filters: auditFilters(ACTIONS, input({ name: 'organizationId', label: 'Organization ID' })),
    });
    return {
      title: 'Audit log',
      lead: 'Who changed what, and who signed in, over all organizations, newest first.',
      body: await auditLogView(visit, entries, {
        tenantOf: ({ tenantId }) => tenantId,
        linked: (entry, name) => linked(visit, entry, name),
        historyOf: ({ target, organization }) =>
          withQuery(path, { targetId: target.id, organizationId: organization?.id }),
        owner: ({ organization, environment }) => [
          environment && environmentBadge(environment),
          organization &&
            html`<small><a href="${base}/organizations/${organization.id}"><bdi>${organization.name}</bdi></a></small>`,
        ],
      }),
    };
  },
};
