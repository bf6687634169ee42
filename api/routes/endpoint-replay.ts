import { z } from 'zod';
import { rangeReplay, replayEndpoint } from '../../src/endpoints/endpoint-backlog.ts';
import { endpointView, showEndpoint } from '../../src/endpoints/endpoint-view.ts';
import { findEndpoint } from '../../src/endpoints/find-endpoints.ts';
import { identifier } from '../../src/input/text.ts';
import { defineRoute, type Route } from '../route.ts';

export const endpointReplayRoutes: Route[] = [
  defineRoute({
    name: 'replayEndpoint',
    summary: "Send an endpoint's events in a range of time once more, delivered ones too",
    method: 'POST',
    path: '/v1/webhook-endpoints/:id/replay',
    access: 'webhooks:write',
    params: z.object({ id: identifier }),
    body: rangeReplay,
    status: 202,
    response: endpointView,
    async handle({ context, services, tenant, params, body }) {
      const endpoint = await findEndpoint(services.db, tenant, params.id);
      await replayEndpoint(context, endpoint, body);
      return showEndpoint(services.db, endpoint);
    },
  }),
];
