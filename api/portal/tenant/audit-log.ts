import { TENANT_ACTIONS } from '../../../src/audit/actions.ts';
import { auditQuery, listAuditLog } from '../../../src/audit/find-entries.ts';
import { auditFilters, auditLogView, placeInPortal } from '../audit/log-view.ts';
import { listing } from '../listing.ts';
import { type Page, READ } from '../page.ts';
import { html, withQuery } from '../ui/html.ts';

/** The entries of one endpoint, source or delivery. */
export function historyHref({ base }: { base: string }, targetId: string): string {
  return withQuery(`${base}/audit-log`, { targetId });
}

export const auditLogPage: Page = {
  path: '/audit-log',
  section: 'Audit log',
  needs: READ,
  async show(visit) {
    const { services, tenant, base } = visit;
    const entries = await listing(visit, {
      schema: auditQuery,
      find: (query) => listAuditLog(services.db, tenant, query),
      filters: auditFilters(TENANT_ACTIONS),
    });
    return {
      title: 'Audit log',
      lead: 'Who changed what, and who signed in, newest first.',
      body: await auditLogView(visit, entries, {
        tenantOf: () => tenant.id,
        linked: ({ target }, name) => html`<a href="${base}${placeInPortal(target)}">${name}</a>`,
        historyOf: ({ target }) => historyHref(visit, target.id),
      }),
    };
  },
};
