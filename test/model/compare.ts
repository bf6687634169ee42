import { expect } from 'vitest';
import { showEndpoints } from '../../src/endpoints/endpoint-view.ts';
import { reviewGates } from '../../src/engine/sweep/sweep.ts';
import { showDelivery } from '../../src/log/delivery-view.ts';
import { listDeliveries } from '../../src/log/find-deliveries.ts';
import { expectBalancedBooks } from '../support/engine.ts';

const byId = (a, b) => (a.id < b.id ? -1 : 1);

/** Holds what the API would show to the model, and the engine's own books to each other. */
export async function compare(model, engine) {
  const { db } = engine.services;
  const living = model.endpoints.filter(({ deleted }) => !deleted);
  const [deliveries, endpoints, [books]] = await Promise.all([
    listDeliveries(db, engine.tenant, { limit: 10_000 }).then(({ data }) => data.map(showDelivery)),
    showEndpoints(
      db,
      living.map(({ id }) => engine.endpoints.get(id)),
    ),
    db.sql(`
      select array(select id from events order by key)::text[] as events,
        (select count(*)::integer from attempts) as attempts,
        array(
          select ordering_key from open_deliveries where ordering_key is not null
          group by endpoint_key, ordering_key having count(*) filter (where stage <> 'blocked') <> 1
        )::text[] as "keysWithoutOneUnderWay",
        (select count(*)::integer from request_templates t
         full join (select distinct endpoint_key, template_digest as digest from attempts) a using (endpoint_key, digest)
         where t.digest is null or a.digest is null) as "unusedOrLostTemplates"`),
    expectBalancedBooks({ sql: (text) => db.sql(text) }),
  ]);

  for (const { id, endpointId, eventId } of deliveries) {
    if (model.deliveries.some((known) => known.id === id)) continue;
    const fresh = model.deliveries.find(
      (one) => !one.id && one.endpoint.id === endpointId && one.event.id === eventId,
    );
    if (fresh) fresh.id = id;
  }
  expect(
    deliveries.toSorted(byId).map(({ id, endpointId, eventId, status, attemptCount, nextAttemptAt }) => ({
      id,
      endpointId,
      eventId,
      status,
      attemptCount,
      hasNextAttempt: nextAttemptAt !== null,
    })),
  ).toEqual(
    model.deliveries.toSorted(byId).map(({ id, endpoint, event, status, attempts, flight }) => ({
      id,
      endpointId: endpoint.id,
      eventId: event.id,
      status: flight ? 'delivering' : status,
      attemptCount: attempts,
      hasNextAttempt: status === 'failed' && !flight,
    })),
  );

  const setIf = (isSet) => (isSet ? expect.anything() : null);
  expect(endpoints).toMatchObject(
    living.map((endpoint) => ({
      isActive: endpoint.active,
      paused: endpoint.paused,
      consecutiveFailures: endpoint.failures,
      lastError: setIf(endpoint.hasError),
      disabledAt: setIf(!endpoint.active),
      disabledReason: setIf(!endpoint.active),
      nextProbeAt: setIf(endpoint.probed && !endpoint.paused && !model.suspended),
      heldUntil: setIf(endpoint.held),
      expiredEvents: endpoint.expired,
      missedEvents: endpoint.missed.size,
      recovering: endpoint.tasks.some(({ kind }) => kind === 'recover'),
    })),
  );
  expect(books).toEqual({
    events: model.events.map(({ id }) => id),
    attempts: model.deliveries.reduce((sum, { logged }) => sum + logged, 0),
    keysWithoutOneUnderWay: [],
    unusedOrLostTemplates: 0,
  });
  const waitedFor = await db.sql(
    `select job_number::float8 as number from open_deliveries where stage = 'delayed'`,
  );
  expect(
    engine.delayed.filter(({ jobNumber }) => !waitedFor.some(({ number }) => number === jobNumber)),
    'delayed jobs that nothing waits for',
  ).toEqual([]);
  expect(await reviewGates(db, {}), 'what only the sweeper would have sent').toEqual([]);
}
