import { expect } from 'vitest';
import { recordResults } from '../../src/engine/attempt/record-results.ts';
import { allDeliveryJobs } from '../../src/engine/engine.ts';
import { expireLeases, reviewGates, startProbes } from '../../src/engine/sweep/sweep.ts';
import { findDelivery } from '../../src/log/find-deliveries.ts';
import { purge } from '../../src/retention/purge.ts';
import { pick } from './caller-steps.ts';
import { isWaiting } from './reference-model.ts';

/** An endpoint's window never falls below this. */
const LEAST_WINDOW = 2;

const take = (list, number) => list.splice(number % list.length, 1);
const deliveryOf = (model, { deliveryId }) => model.deliveries.find(({ id }) => id === deliveryId);
const inFlight = (deliveries) => deliveries.filter(({ flight }) => flight).length;

async function runJobs(model, engine, jobs) {
  engine.oldJobs.push(...jobs);
  const current = await engine.services.db.sql(
    `select delivery_id as "deliveryId", probe, to_json(due_at) as "dueAt" from open_deliveries
     where job_number = any($1) and lease is null`,
    [jobs.map(({ jobNumber }) => jobNumber)],
  );
  // A retry's job that runs early has been promoted. A copy that waited for an earlier retry skips no gap.
  for (const row of current) {
    if (!row.probe && jobs.some(({ dueAt }) => dueAt === row.dueAt)) deliveryOf(model, row).gap = undefined;
  }
  for (const claim of await engine.claim(jobs)) {
    const delivery = deliveryOf(model, claim);
    expect(
      model.objection(delivery),
      `an attempt of ${claim.eventId} to ${claim.endpoint.id}`,
    ).toBeUndefined();
    expect(claim.probe).toBe(delivery.probing);
    delivery.flight = { lease: claim.lease, spell: delivery.endpoint.spell, holds: delivery.endpoint.holds };
    engine.claims.push(claim);
  }
  // A probe that could not start is given up.
  for (const delivery of current.map((job) => deliveryOf(model, job)))
    delivery.probing &&= Boolean(delivery.flight);
}

/** What workers do, and what happens to them. Each step is taken by both the model and the engine. */
export const workerSteps = {
  /** One job out of turn: ready, promoted, or one that has run before. */
  async runJob(model, engine, list, number) {
    if (engine[list].length > 0) await runJobs(model, engine, take(engine[list], number));
  },

  /** Empties the queue, after which nothing may be left that is due and has room. */
  async work(model, engine) {
    while (engine.ready.length > 0) await runJobs(model, engine, engine.ready.splice(0));
    if (inFlight(model.deliveries) >= engine.tenantShare) return;
    const hasRoom = (endpoint) =>
      inFlight(model.of(endpoint)) < Math.min(LEAST_WINDOW, endpoint.maxConcurrency);
    const stuck = model.deliveries.filter((delivery) => model.isDue(delivery) && hasRoom(delivery.endpoint));
    expect(
      stuck.map(({ endpoint, event }) => `${event.id} to ${endpoint.id}`),
      'left waiting',
    ).toEqual([]);
  },

  /** Ends some attempts, in any order, and writes their results in one batch. */
  async record(model, engine, endings) {
    const ended = endings.flatMap(([number, answer]) =>
      take(engine.claims, number).map((claim) => ({ claim, answer })),
    );
    if (ended.length === 0) return;
    const results = await Promise.all(ended.map(({ claim, answer }) => engine.attempt(claim, answer)));
    const { recorded, jobs } = await recordResults(engine.services.db, results);
    engine.services.enqueue(jobs);
    for (const [index, { claim, answer }] of ended.entries()) {
      const delivery = deliveryOf(model, claim);
      const { written, retry } = recorded[index];
      expect(written, 'written just while its lease holds').toBe(delivery?.flight?.lease === claim.lease);
      if (!written) continue;
      model.end(delivery, answer);
      expect(retry?.jobNumber).toBe(results[index].retryInMs && !claim.probe ? claim.jobNumber : undefined);
      if (retry) engine.delayed.push(retry);
    }
  },

  /** Several attempts from start to end, which is how a run gets as far as switching off. */
  async deliver(model, engine, endings) {
    await workerSteps.work(model, engine);
    await workerSteps.record(model, engine, endings);
  },

  /** Its worker froze, and may yet come back with a result. */
  async expireLease(model, { services: { db, enqueue } }, number) {
    const delivery = pick(
      model.deliveries.filter(({ flight }) => flight),
      number,
    );
    if (!delivery) return;
    await db.sql('update open_deliveries set lease_until = now() where delivery_id = $1', [delivery.id]);
    enqueue(await expireLeases(db, {}));
    Object.assign(delivery, { flight: undefined, probing: false });
  },

  async endGaps(model, engine) {
    await engine.services.db.sql(`
      with due as (update open_deliveries set due_at = now() where stage = 'delayed'),
        over as (update gates set held_until = now() where held_until is not null)
      update deliveries set next_attempt_at = now() where next_attempt_at > now()`);
    engine.ready.push(...engine.delayed.splice(0));
    for (const delivery of model.deliveries) delivery.gap = undefined;
    if (!model.endpoints.some(({ held }) => held)) return;
    engine.services.enqueue(await reviewGates(engine.services.db, {}));
    for (const endpoint of model.endpoints) endpoint.held = false;
  },

  async loseRedis(_, engine) {
    engine.oldJobs.push(...engine.ready.splice(0), ...engine.delayed.splice(0));
    for await (const jobs of allDeliveryJobs(engine.services.db)) engine.services.enqueue(jobs);
  },

  async probe(model, engine) {
    const { db, enqueue } = engine.services;
    await workerSteps.work(model, engine);
    const hasRoom = inFlight(model.deliveries) + model.endpoints.length <= engine.tenantShare;
    const due = model.endpoints.filter(
      (one) => one.probed && !model.isStopped(one) && inFlight(model.of(one)) === 0,
    );
    await db.sql('update gates set probe_at = now() where probe_at is not null');
    const jobs = await startProbes(db, {});
    enqueue(jobs);

    for (const job of jobs.filter(({ kind }) => kind === 'deliver')) {
      const { endpointId, eventId } = await findDelivery(db, engine.tenant, job.deliveryId);
      const endpoint = due.find(({ id }) => id === endpointId);
      expect(endpoint, `${endpointId} may be probed`).toBeDefined();
      const missed = [...endpoint.missed.keys()].find(({ id }) => id === eventId);
      const delivery =
        deliveryOf(model, job) ?? Object.assign(model.queue(endpoint, missed), { id: job.deliveryId });
      if (!isWaiting(delivery)) {
        expect(delivery).toMatchObject({ status: 'abandoned', onPurpose: false });
        delivery.openedAt = model.now;
      }
      delivery.probing = true;
    }
    for (const endpoint of hasRoom ? due : []) {
      const deliveries = model.of(endpoint);
      const missedLately = [...endpoint.missed.values()].some((time) => time > endpoint.lastSuccess);
      if (deliveries.some(isWaiting) || missedLately)
        expect(deliveries.filter(({ probing }) => probing)).toHaveLength(1);
    }
  },

  async purge(model, { services: { db } }) {
    await purge(db, 0);
    model.purge();
  },
};
