import { z } from 'zod';
import {
  restoreEventType,
  retireEventType,
  savedEventTypeView,
  saveEventType,
  updateEventType,
} from '../../src/catalog/change-event-types.ts';
import { definitionBody, readChange, readDefinition, typeName } from '../../src/catalog/definition.ts';
import { eventTypeQuery, eventTypeView, listEventTypes } from '../../src/catalog/event-types.ts';
import { pageSchema } from '../../src/input/page.ts';
import { defineRoute, type Route } from '../route.ts';

const one = {
  path: '/v1/admin/event-types/:name',
  access: 'admin',
  params: z.object({ name: typeName }),
} as const;

const list = {
  method: 'GET',
  query: eventTypeQuery,
  status: 200,
  response: pageSchema(eventTypeView),
} as const;

export const eventTypeRoutes: Route[] = [
  defineRoute({
    ...list,
    name: 'listEventTypes',
    summary: 'List the event types',
    path: '/v1/event-types',
    access: 'any-key',
    handle: ({ services, query }) => listEventTypes(services.db, query),
  }),
  defineRoute({
    ...one,
    name: 'saveEventType',
    summary: 'Add an event type, or replace one, even if it is retired',
    method: 'PUT',
    // Any name gets through, so that a bad one is told the rule and not "not found".
    params: z.object({ name: z.string() }),
    body: definitionBody,
    status: 200,
    response: savedEventTypeView,
    async handle({ context, services: { db, catalog }, params, bodyText }) {
      const saved = await saveEventType(
        context,
        await readDefinition(db, catalog.schemas, params.name, bodyText),
      );
      catalog.forget();
      return saved;
    },
  }),
  defineRoute({
    ...one,
    name: 'updateEventType',
    summary: 'Change the given fields of an event type',
    method: 'PATCH',
    body: definitionBody,
    status: 200,
    response: savedEventTypeView,
    async handle({ context, services, params, bodyText }) {
      const saved = await updateEventType(context, params.name, readChange(bodyText));
      services.catalog.forget();
      return saved;
    },
  }),
  defineRoute({
    ...one,
    name: 'retireEventType',
    summary: 'Retire an event type, so that nobody can publish it or newly subscribe to it',
    method: 'DELETE',
    status: 204,
    async handle({ context, services, params }) {
      await retireEventType(context, params.name);
      services.catalog.forget();
    },
  }),
  defineRoute({
    ...list,
    name: 'listRetiredEventTypes',
    summary: 'List the retired event types',
    path: '/v1/admin/retired-event-types',
    access: 'admin',
    handle: ({ services, query }) => listEventTypes(services.db, query, 'retired'),
  }),
  defineRoute({
    ...one,
    name: 'restoreEventType',
    summary: 'Bring a retired event type back as it was',
    method: 'POST',
    path: `${one.path}/restore`,
    body: z.strictObject({}),
    status: 200,
    response: eventTypeView,
    async handle({ context, services, params }) {
      const restored = await restoreEventType(context, params.name);
      services.catalog.forget();
      return restored;
    },
  }),
];
