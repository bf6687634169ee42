import { OAUTH_LEASE_EXTRA_MS, RESUME_WITHIN_MS } from './checks/resumption.ts';
import { endOAuthLeases, hasWorkLeft } from './database-state.ts';
import { ignoreConflict, pathOf } from './operator.ts';
import { publish } from './publisher.ts';
import type { Run } from './run.ts';
import { EVENT_TYPES, type Tenant } from './tenants.ts';

/** Waits until nothing is left to send, or nothing new has arrived for as long as resuming may take. */
export async function settle(run: Run): Promise<void> {
  let seen = 0;
  for (
    let movedAt = performance.now();
    performance.now() < movedAt + RESUME_WITHIN_MS + OAUTH_LEASE_EXTRA_MS;
    await run.sleep(500)
  ) {
    if (run.options.endOauthLeases) await endOAuthLeases(run);
    const busy = await hasWorkLeft(run);
    if (!(await bringBackFailedEndpoints(run)) && !busy) return;
    if (run.ledger.arrivals.length > seen) movedAt = performance.now();
    seen = run.ledger.arrivals.length;
  }
}

/** As their owners would. A healthy endpoint gets no such help: it must not need any. */
async function bringBackFailedEndpoints({ tenants }: Run): Promise<boolean> {
  type View = { isActive: boolean; missedEvents: number; recovering: boolean };
  const helped = tenants.flatMap(({ api, endpoints }) =>
    endpoints
      .filter(({ behaviour }) => behaviour !== 'healthy' && behaviour !== 'slow')
      .map(pathOf)
      .map(async (path) => {
        const { isActive, missedEvents, recovering } = await api.call<View>('GET', path);
        if (!isActive) await api.call('PATCH', path, { isActive: true });
        if (missedEvents > 0 && !recovering)
          await api.call('POST', `${path}/recover`, {}).catch(ignoreConflict);
        return !isActive || missedEvents > 0;
      }),
  );
  return (await Promise.all(helped)).includes(true);
}

/**
 * A worker that never resumes would hide behind the others. So each must make an attempt after the last
 * fault, and gets more events until it has. Returns a complaint for each that didn't.
 */
export async function callRoll(run: Run): Promise<string[]> {
  const calmSince = Math.max(run.startedAt, ...run.ledger.faults.map(({ endedAt }) => endedAt));
  for (;;) {
    const silent = run.stage.workers.filter(({ lastAttemptAt }) => lastAttemptAt < calmSince);
    if (silent.length === 0 || performance.now() > calmSince + RESUME_WITHIN_MS) {
      return silent.map(({ name }) => `${name} made no attempt after the last fault`);
    }
    await publish(run, run.tenants[0] as Tenant, [
      { number: run.ledger.events.size, key: 0, type: String(EVENT_TYPES[0]) },
    ]);
    await run.sleep(200);
  }
}

/** A complaint for each process that doesn't become ready once the faults are over. */
export async function findUnready(run: Run): Promise<string[]> {
  let unready = [...run.stage.apis, ...run.stage.workers];
  for (
    const deadline = performance.now() + RESUME_WITHIN_MS;
    unready.length > 0 && performance.now() < deadline;
    await run.sleep(200)
  ) {
    const answers = await Promise.all(unready.map((process) => process.isReady()));
    unready = unready.filter((_, place) => !answers[place]);
  }
  return unready.map(({ name }) => `${name} did not become ready after the last fault`);
}
