import { adminAuditEntryView, auditEntryView } from '../../src/audit/entry-view.ts';
import {
  adminAuditQuery,
  auditQuery,
  listAdminAuditLog,
  listAuditLog,
  MAX_PAGE_BYTES,
} from '../../src/audit/find-entries.ts';
import { pageSchema } from '../../src/input/page.ts';
import { defineRoute, type Route } from '../route.ts';

const list = { method: 'GET', answerBytes: MAX_PAGE_BYTES, status: 200 } as const;

export const auditLogRoutes: Route[] = [
  defineRoute({
    ...list,
    name: 'listAuditLog',
    summary: 'List who changed what in this tenant, and who signed in to its portal',
    path: '/v1/audit-log',
    access: 'webhooks:read',
    query: auditQuery,
    response: pageSchema(auditEntryView),
    handle: ({ services, tenant, query }) => listAuditLog(services.db, tenant, query),
  }),
  defineRoute({
    ...list,
    name: 'listAdminAuditLog',
    summary: "List who changed what, in all tenants and in the operator's settings",
    path: '/v1/admin/audit-log',
    access: 'admin',
    query: adminAuditQuery,
    response: pageSchema(adminAuditEntryView),
    handle: ({ services, query }) => listAdminAuditLog(services.db, query),
  }),
];
