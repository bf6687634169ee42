import { z } from 'zod';
import { measureEndpoints } from '../../src/endpoints/endpoint-sizes.ts';
import { isKeyUsed, isStored, type NewEvent } from '../../src/engine/engine.ts';
import { Refusal } from '../../src/errors/refusal.ts';
import { acceptEvent, type Intake } from '../../src/events/accept-event.ts';
import {
  batchInput,
  EVENT_TOO_LARGE,
  eventInput,
  MAX_BATCH_BYTES,
  MAX_EVENT_BYTES,
} from '../../src/events/event-input.ts';
import { eventQuery, eventSourceId, listEvents, MAX_PAGE_BYTES } from '../../src/events/find-events.ts';
import { readIdempotencyKey } from '../../src/events/idempotency-key.ts';
import { readBatch } from '../../src/events/read-batch.ts';
import { searchPageSchema } from '../../src/input/page.ts';
import { eventView, showEvents } from '../../src/log/event-view.ts';
import { eventTrace, traceEvent } from '../../src/log/trace-event.ts';
import { anyEventId } from '../../src/sources/event-names.ts';
import { findSourceKey } from '../../src/sources/find-sources.ts';
import type { Caller } from '../authenticate.ts';
import type { Pass } from '../load-limits.ts';
import { type ApiServices, defineRoute, type Route } from '../route.ts';

const receipt = z.object({
  id: z.string(),
  deliveries: z.int().describe('How many were queued.'),
  duplicate: z.boolean(),
});

/** A batch keeps its memory while its events wait for schemas' threads. After this long it gives way to others. */
const BATCH_CHECKING_MS = 10_000;

function publishOptionsOf(header: (name: string) => string | undefined): {
  traceparent: string | undefined;
  idempotencyKey: string | undefined;
} {
  return {
    traceparent: header('traceparent'),
    idempotencyKey: readIdempotencyKey(header('idempotency-key')),
  };
}

function intakeOf(
  { db, catalog, directory }: ApiServices,
  { tenant }: Caller,
  pass: Pass,
  key: string | undefined,
): Intake {
  const isRepeat = async (event: NewEvent): Promise<boolean> =>
    (key !== undefined && (await isKeyUsed(db, event.tenantKey, key))) || isStored(db, event);
  return {
    catalog,
    directory,
    tenant,
    isStored: (event) => pass.inTurn(() => isRepeat(event)),
    onTenantFound: (named) => pass.countAgainstNamed(named),
  };
}

/** A refusal for load is no one event's fault. */
function placeInBatch(refusal: Refusal, index: number): Refusal {
  const isForLoad = refusal.kind === 'too_many_requests' || refusal.kind === 'unavailable';
  return isForLoad ? refusal : refusal.within(`events.${index}`);
}

export const eventRoutes: Route[] = [
  defineRoute({
    name: 'publishEvent',
    summary: 'Publish an event',
    method: 'POST',
    path: '/v1/events',
    access: 'publish',
    body: eventInput,
    bodyLimit: { bytes: MAX_EVENT_BYTES, message: EVENT_TOO_LARGE },
    status: 202,
    otherStatus: { status: 200, when: 'The event was published before, and nothing is queued.' },
    response: receipt,
    async handle({ services, caller, pass, body, bodyText, header, useOtherStatus }) {
      const options = publishOptionsOf(header);
      const event = await acceptEvent(
        intakeOf(services, caller, pass, options.idempotencyKey),
        body,
        bodyText,
      );
      const published = await services.publisher.publish(event, options);
      if (published.duplicate) useOtherStatus();
      return published;
    },
  }),
  defineRoute({
    name: 'publishEvents',
    summary: 'Publish up to 1,000 events, all or nothing',
    method: 'POST',
    path: '/v1/events/batch',
    access: 'publish',
    body: batchInput,
    parsesOwnBody: true,
    bodyLimit: { bytes: MAX_BATCH_BYTES, message: 'A batch may be at most 10 MiB.' },
    status: 202,
    response: z.object({ data: z.array(receipt) }),
    async handle({ services, caller, pass, bodyText, header, gone }) {
      const options = publishOptionsOf(header);
      const intake = intakeOf(services, caller, pass, options.idempotencyKey);
      const deadline = performance.now() + BATCH_CHECKING_MS;
      const events: NewEvent[] = [];
      for (const [index, read] of (await readBatch(bodyText)).entries()) {
        if (performance.now() > deadline && (pass.keepsOthersWaiting || gone().aborted))
          throw new Refusal(
            'unavailable',
            'This batch took over 10 s to check, and others need the room. Try again shortly, or send smaller ones.',
          );
        try {
          const { input, text } = await read();
          events.push(await acceptEvent(intake, input, text));
        } catch (error) {
          throw error instanceof Refusal ? placeInBatch(error, index) : error;
        }
      }
      pass.dropParsedBody();
      return { data: await services.publisher.publishAll(events, placeInBatch, options) };
    },
  }),
  defineRoute({
    name: 'listEvents',
    summary: 'List events',
    method: 'GET',
    path: '/v1/events',
    access: 'webhooks:read',
    query: eventQuery,
    answerBytes: MAX_PAGE_BYTES,
    status: 200,
    response: searchPageSchema(eventView),
    async handle({ services: { db }, tenant, query }) {
      const page = await listEvents(db, tenant, query);
      return { ...page, data: await showEvents(db, tenant, page.data) };
    },
  }),
  defineRoute({
    name: 'getEvent',
    summary: "Show an event, its deliveries, and why each other endpoint didn't get it",
    method: 'GET',
    path: '/v1/events/:id',
    access: 'webhooks:read',
    params: z.object({ id: anyEventId }),
    query: z.strictObject({
      sourceId: eventSourceId,
    }),
    status: 200,
    response: eventTrace,
    async handle({ services: { db }, tenant, pass, params, query }) {
      await pass.makeRoomForAnswer(MAX_EVENT_BYTES + (await measureEndpoints(db, tenant)));
      return traceEvent(db, tenant, params.id, await findSourceKey(db, query.sourceId));
    },
  }),
];
