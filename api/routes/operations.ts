import { z } from 'zod';
import {
  adminEndpointQuery,
  adminEndpointView,
  listEndpointsInState,
} from '../../src/endpoints/all-endpoints.ts';
import { overviewView, readOverview } from '../../src/endpoints/overview.ts';
import { outageRecovery, outageTotals, recoverFromOutage } from '../../src/endpoints/recover-outage.ts';
import { notFound } from '../../src/errors/refusal.ts';
import { MAX_EVENT_BYTES } from '../../src/events/event-input.ts';
import { eventSourceId, findTenantOfEvent } from '../../src/events/find-events.ts';
import { pageSchema } from '../../src/input/page.ts';
import { identifier } from '../../src/input/text.ts';
import { backlogEntry, backlogQuery, listBacklog } from '../../src/log/backlog.ts';
import { eventTrace, traceEvent } from '../../src/log/trace-event.ts';
import { anyEventId } from '../../src/sources/event-names.ts';
import { findSourceKey } from '../../src/sources/find-sources.ts';
import { defineRoute, type Route } from '../route.ts';

/** The operator's views and tools over all tenants. */
export const operationRoutes: Route[] = [
  defineRoute({
    name: 'getOverview',
    summary: 'Total what is off, failing, paused, owed and waiting, over all tenants',
    method: 'GET',
    path: '/v1/admin/overview',
    access: 'admin',
    status: 200,
    response: overviewView,
    handle: ({ services }) => readOverview(services.db),
  }),
  defineRoute({
    name: 'listEndpointsInState',
    summary: 'List the endpoints that are off, failing, paused or owed, over all tenants',
    method: 'GET',
    path: '/v1/admin/endpoints',
    access: 'admin',
    query: adminEndpointQuery,
    status: 200,
    response: pageSchema(adminEndpointView),
    handle: ({ services, query }) => listEndpointsInState(services.db, query),
  }),
  defineRoute({
    name: 'recoverFromOutage',
    summary: 'Switch on the endpoints that failed in an outage of your own, and send what they are owed',
    method: 'POST',
    path: '/v1/admin/recover',
    access: 'admin',
    body: outageRecovery,
    status: 200,
    response: outageTotals,
    async handle({ context, body }) {
      const { endpoints, events } = await recoverFromOutage(context, body);
      return { endpoints, events };
    },
  }),
  defineRoute({
    name: 'listBacklog',
    summary: 'List the endpoints with the most waiting deliveries',
    method: 'GET',
    path: '/v1/admin/backlog',
    access: 'admin',
    query: backlogQuery,
    status: 200,
    response: pageSchema(backlogEntry),
    handle: ({ services, query }) => listBacklog(services.db, query),
  }),
  defineRoute({
    name: 'findEvent',
    summary: 'Find an event by its id, in any tenant',
    method: 'GET',
    path: '/v1/admin/events/:id',
    access: 'admin',
    params: z.object({ id: anyEventId }),
    query: z.strictObject({
      tenantId: identifier.optional().describe('Needed if several tenants use the id.'),
      sourceId: eventSourceId,
    }),
    status: 200,
    answerBytes: MAX_EVENT_BYTES,
    response: eventTrace.extend({ organizationId: z.string() }),
    async handle({ services: { db, directory }, params, query }) {
      const sourceKey = await findSourceKey(db, query.sourceId);
      const tenant = await (query.tenantId
        ? directory.tenantById(query.tenantId)
        : findTenantOfEvent(db, params.id, sourceKey));
      if (!tenant) throw notFound('tenant');
      return {
        ...(await traceEvent(db, tenant, params.id, sourceKey)),
        organizationId: tenant.organizationId,
      };
    },
  }),
];
