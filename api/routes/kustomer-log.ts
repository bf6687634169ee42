import { pageSchema } from '../../src/input/page.ts';
import { logEntryView, logQuery, searchLog } from '../../src/kustomer/search-log.ts';
import { defineRoute, type Route } from '../route.ts';
import { kustomerRoute } from './kustomer-route.ts';

export const kustomerLogRoutes: Route[] = [
  defineRoute({
    ...kustomerRoute,
    name: 'searchOutboundWebhookLog',
    summary: "List outbound webhooks' attempts in a time range",
    method: 'GET',
    path: '/v1/logs/search/outbound-webhook',
    query: logQuery,
    status: 200,
    response: pageSchema(logEntryView),
    handle: ({ services, tenant, query }) => searchLog(services.db, tenant, query),
  }),
];
