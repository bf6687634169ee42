import { z } from 'zod';
import {
  abandonBacklog,
  rangeReplay,
  recoverEndpoint,
  recovery,
  replayEndpoint,
} from '../../src/endpoints/endpoint-backlog.ts';
import { endpointView, showEndpoint } from '../../src/endpoints/endpoint-view.ts';
import { findEndpoint } from '../../src/endpoints/find-endpoints.ts';
import { pingEndpoint, sendEvent, sendExample } from '../../src/endpoints/send-event.ts';
import { MAX_EVENT_BYTES } from '../../src/events/event-input.ts';
import { identifier, text } from '../../src/input/text.ts';
import { timeRange } from '../../src/input/time.ts';
import { defineRoute, type Route } from '../route.ts';

const action = {
  method: 'POST',
  access: 'webhooks:write',
  params: z.object({ id: identifier }),
  status: 202,
} as const;

const sent = z.object({ eventId: z.string(), deliveryId: z.string(), status: z.literal('pending') });

export const endpointActionRoutes: Route[] = [
  defineRoute({
    ...action,
    name: 'recoverEndpoint',
    summary: 'Send an endpoint what it missed or abandoned, and make its waiting retries now',
    path: '/v1/webhook-endpoints/:id/recover',
    body: recovery,
    response: endpointView,
    async handle({ context, services, tenant, params, body }) {
      const endpoint = await findEndpoint(services.db, tenant, params.id);
      await recoverEndpoint(context, endpoint, body);
      return showEndpoint(services.db, endpoint);
    },
  }),
  defineRoute({
    ...action,
    name: 'abandonDeliveries',
    summary: "Give up an endpoint's waiting deliveries",
    path: '/v1/webhook-endpoints/:id/abandon',
    body: timeRange,
    response: endpointView,
    async handle({ context, services, tenant, params, body }) {
      const endpoint = await findEndpoint(services.db, tenant, params.id);
      await abandonBacklog(context, endpoint, body);
      return showEndpoint(services.db, endpoint);
    },
  }),
  defineRoute({
    ...action,
    name: 'sendEvent',
    summary: 'Queue one stored event for an endpoint',
    path: '/v1/webhook-endpoints/:id/send',
    body: z.strictObject({ eventId: text(256) }),
    answerBytes: MAX_EVENT_BYTES,
    response: sent,
    handle: async ({ context, services, tenant, params, body }) =>
      sendEvent(context, await findEndpoint(services.db, tenant, params.id), body.eventId),
  }),
  defineRoute({
    ...action,
    name: 'testEndpoint',
    summary: "Send an event type's example to an endpoint of a test tenant",
    path: '/v1/webhook-endpoints/:id/test',
    body: z.strictObject({ type: z.string().max(200) }),
    response: sent,
    handle: async ({ context, services, tenant, params, body }) =>
      sendExample(context, await findEndpoint(services.db, tenant, params.id), body.type),
  }),
  defineRoute({
    ...action,
    name: 'pingEndpoint',
    summary: 'Send an endpoint one signed webhook.ping, even while it is off or paused',
    path: '/v1/webhook-endpoints/:id/ping',
    body: z.strictObject({}),
    response: sent,
    handle: async ({ context, services, tenant, params }) =>
      pingEndpoint(context, await findEndpoint(services.db, tenant, params.id)),
  }),
  defineRoute({
    ...action,
    name: 'replayEndpoint',
    summary: "Send an endpoint's events in a range of time once more, delivered ones too",
    path: '/v1/webhook-endpoints/:id/replay',
    body: rangeReplay,
    response: endpointView,
    async handle({ context, services, tenant, params, body }) {
      const endpoint = await findEndpoint(services.db, tenant, params.id);
      await replayEndpoint(context, endpoint, body);
      return showEndpoint(services.db, endpoint);
    },
  }),
];
