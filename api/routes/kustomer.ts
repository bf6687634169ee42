import { z } from 'zod';
import { deleteEndpoint } from '../../src/endpoints/delete-endpoint.ts';
import { fitEndpointPage, measureEndpoints } from '../../src/endpoints/endpoint-sizes.ts';
import { pageFields, pageSchema } from '../../src/input/page.ts';
import { identifier } from '../../src/input/text.ts';
import { deleteApp, putApp } from '../../src/kustomer/change-apps.ts';
import { createWebhook, updateWebhook } from '../../src/kustomer/change-webhooks.ts';
import { findWebhook, listWebhooks, WEBHOOK } from '../../src/kustomer/find-webhooks.ts';
import { logEntryView, logQuery, searchLog } from '../../src/kustomer/search-log.ts';
import {
  appDefinition,
  appName,
  KUSTOMER_EVENTS,
  newWebhook,
  webhookChange,
} from '../../src/kustomer/webhook-input.ts';
import { showWebhook, showWebhooks, webhookView } from '../../src/kustomer/webhook-view.ts';
import { JSON_API_ERRORS } from '../error-formats.ts';
import { defineRoute, type Route } from '../route.ts';

/** What all routes of the Kustomer-compatible API share. */
export const kustomerRoute = {
  access: 'org.permission.outbound_webhook',
  errorFormat: JSON_API_ERRORS,
} as const;

const one = { ...kustomerRoute, path: '/v1/outbound-webhooks/:id', params: z.object({ id: identifier }) };
const app = { ...kustomerRoute, path: '/v1/apps/:name', params: z.object({ name: appName }) };
const document = z.object({ data: webhookView });

const UPDATES = [
  {
    name: 'replaceOutboundWebhook',
    summary: 'Change an outbound webhook, as PATCH does',
    method: 'PUT',
  },
  {
    name: 'updateOutboundWebhook',
    summary: 'Change an outbound webhook, or enable or disable it',
    method: 'PATCH',
  },
] as const;

export const kustomerRoutes: Route[] = [
  defineRoute({
    ...kustomerRoute,
    name: 'createOutboundWebhook',
    summary: 'Create an outbound webhook',
    method: 'POST',
    path: '/v1/outbound-webhooks',
    body: newWebhook,
    status: 201,
    response: document,
    handle: async ({ context, services, body }) => ({
      data: await showWebhook(services, await createWebhook(context, body)),
    }),
  }),
  defineRoute({
    ...kustomerRoute,
    name: 'listOutboundWebhooks',
    summary: 'List outbound webhooks',
    method: 'GET',
    path: '/v1/outbound-webhooks',
    query: z.strictObject(pageFields(z.int32())),
    status: 200,
    response: pageSchema(webhookView),
    async handle({ services, tenant, pass, query }) {
      const page = await fitEndpointPage(services.db, tenant, query, WEBHOOK);
      await pass.makeRoomForAnswer(page.bytes);
      const { data, nextCursor } = await listWebhooks(services.db, tenant, page);
      return { data: await showWebhooks(services, data), nextCursor };
    },
  }),
  // This comes before `:id`, which would match it too.
  defineRoute({
    ...kustomerRoute,
    name: 'listOutboundWebhookEvents',
    summary: 'List the events that an outbound webhook may subscribe to',
    method: 'GET',
    path: '/v1/outbound-webhooks/events',
    status: 200,
    response: z.object({ data: z.array(z.string()) }),
    handle: async () => ({ data: KUSTOMER_EVENTS }),
  }),
  defineRoute({
    ...one,
    name: 'getOutboundWebhook',
    summary: 'Show an outbound webhook, with its token',
    method: 'GET',
    status: 200,
    response: document,
    handle: async ({ services, tenant, params }) => ({
      data: await showWebhook(services, await findWebhook(services.db, tenant, params.id)),
    }),
  }),
  ...UPDATES.map((update) =>
    defineRoute({
      ...one,
      ...update,
      body: webhookChange,
      status: 200,
      response: document,
      handle: async ({ context, services, params, body }) => ({
        data: await showWebhook(services, await updateWebhook(context, params.id, body)),
      }),
    }),
  ),
  defineRoute({
    ...one,
    name: 'deleteOutboundWebhook',
    summary: 'Delete an outbound webhook, and abandon its waiting deliveries',
    method: 'DELETE',
    status: 204,
    handle: async ({ context, services, tenant, params }) =>
      deleteEndpoint(context, await findWebhook(services.db, tenant, params.id)),
  }),
  defineRoute({
    ...app,
    name: 'deleteApp',
    summary: "Delete an app's outbound webhooks",
    method: 'DELETE',
    status: 204,
    async handle({ context, tenant, pass, params }) {
      await pass.makeRoomForAnswer(await measureEndpoints(context.db, tenant));
      await deleteApp(context, params.name);
    },
  }),
  defineRoute({
    ...app,
    name: 'putApp',
    summary: "Make an app's outbound webhooks match its definition",
    method: 'PUT',
    body: appDefinition,
    status: 200,
    response: z.object({ data: z.array(webhookView) }),
    async handle({ context, services, tenant, pass, params, body }) {
      await pass.makeRoomForAnswer(await measureEndpoints(context.db, tenant));
      return {
        data: await showWebhooks(services, await putApp(context, params.name, body.outboundWebhooks)),
      };
    },
  }),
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
