import { z } from 'zod';
import { MAX_EVENT_BYTES } from '../../src/events/event-input.ts';
import { mapPage, pageFields, pageSchema, searchPageSchema } from '../../src/input/page.ts';
import { attemptView, deliveryView, showAttempt, showDelivery } from '../../src/log/delivery-view.ts';
import { deliveryQuery, findDelivery, listAttempts, listDeliveries } from '../../src/log/find-deliveries.ts';
import { attemptId, readRequest, requestView, showRequest } from '../../src/log/read-request.ts';
import { resendDelivery } from '../../src/log/resend-delivery.ts';
import { defineRoute, type Route } from '../route.ts';

/** 200 excerpts of 2,000 characters. */
const PAGE_BYTES = 512 * 1024;

const params = z.object({ id: z.uuid() });
const read = { method: 'GET', access: 'webhooks:read', status: 200 } as const;
const resend = {
  method: 'POST',
  access: 'webhooks:write',
  params,
  body: z.strictObject({}),
  status: 202,
} as const;

export const deliveryRoutes: Route[] = [
  defineRoute({
    ...read,
    name: 'listDeliveries',
    summary: 'Search the delivery log',
    path: '/v1/webhook-deliveries',
    query: deliveryQuery,
    answerBytes: PAGE_BYTES,
    response: searchPageSchema(deliveryView),
    handle: async ({ services, tenant, query }) =>
      mapPage(await listDeliveries(services.db, tenant, query), showDelivery),
  }),
  defineRoute({
    ...read,
    name: 'getDelivery',
    summary: 'Show a delivery',
    path: '/v1/webhook-deliveries/:id',
    params,
    response: deliveryView,
    handle: async ({ services, tenant, params }) =>
      showDelivery(await findDelivery(services.db, tenant, params.id)),
  }),
  defineRoute({
    ...read,
    name: 'listAttempts',
    summary: "List a delivery's attempts, those before a replay too",
    path: '/v1/webhook-deliveries/:id/attempts',
    params,
    query: z.strictObject(pageFields(z.int())),
    // Each has a URL too, which may be as long as its excerpt.
    answerBytes: 2 * PAGE_BYTES,
    response: pageSchema(attemptView),
    handle: async ({ services, tenant, params, query }) =>
      mapPage(await listAttempts(services.db, tenant, params.id, query), showAttempt),
  }),
  defineRoute({
    ...read,
    name: 'getAttemptRequest',
    summary: 'Show the request that an attempt sent',
    path: '/v1/webhook-deliveries/:id/attempts/:attemptId/request',
    params: params.extend({ attemptId }),
    // The event, and a source's original or a transform's result.
    answerBytes: 3 * MAX_EVENT_BYTES,
    response: requestView,
    handle: async ({ services, tenant, params }) =>
      showRequest(await readRequest(services.db, tenant, params.id, Number(params.attemptId))),
  }),
  defineRoute({
    ...resend,
    name: 'replayDelivery',
    summary: 'Send a delivery again, with a full fresh set of attempts',
    path: '/v1/webhook-deliveries/:id/replay',
    response: z.object({ status: z.literal('pending') }),
    async handle({ context, params }) {
      await resendDelivery(context, params.id, 'replay');
      return { status: 'pending' as const };
    },
  }),
  defineRoute({
    ...resend,
    name: 'retryDelivery',
    summary: "Make a failed delivery's next attempt now",
    path: '/v1/webhook-deliveries/:id/retry',
    response: z.object({ status: z.literal('failed') }),
    async handle({ context, params }) {
      await resendDelivery(context, params.id, 'retry');
      return { status: 'failed' as const };
    },
  }),
];
