import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startPgBouncer } from '../../chaos/rig/pgbouncer.ts';
import { startReplicatedPostgres } from '../../chaos/rig/replicated-postgres.ts';
import { startRestartable } from '../../chaos/rig/restartable-server.ts';
import { startTcpProxy } from '../../chaos/rig/tcp-proxy.ts';
import { startLocalPostgres } from '../../cli/dev/local-postgres.ts';
import { startLocalRedis } from '../../cli/dev/local-redis.ts';
import { startPlatform } from '../support/platform.ts';

/** Delivery is promised to move again this soon after a fault's end. */
export const A_MINUTE = { timeout: 60_000, interval: 200 };
/** Time that a test skips after the fault's end counts against the promise. */
export const restOfMinute = (skippedMs) => ({ ...A_MINUTE, timeout: A_MINUTE.timeout - skippedMs });

/** Things that a test may break, since no other test uses them. `await using` stops them, last first. */
export function ownServers() {
  const started = new AsyncDisposableStack();
  const folder = mkdtempSync(join(tmpdir(), 'hookwright-outage-'));
  started.defer(() => rmSync(folder, { recursive: true, force: true }));
  const server = async (start, name, settings) =>
    started.adopt(
      await startRestartable((port) => start({ folder: join(folder, name), port, settings })),
      (it) => it.crash(),
    );
  return {
    /** It saves nothing, and so comes back empty. */
    redis: () => server(startLocalRedis, 'redis', { appendonly: 'no' }),
    /** The machine stays up, so a crash of the server alone loses nothing without fsync either. */
    postgres: () => server(startLocalPostgres, 'postgres', { fsync: 'off' }),
    replicatedPostgres: async () =>
      started.adopt(await startReplicatedPostgres(join(folder, 'replicated'), { fsync: 'off' }), (it) =>
        it.stop(),
      ),
    pgBouncer: (serverUrl) => server((options) => startPgBouncer({ ...options, serverUrl }), 'pgbouncer'),
    defer: (cleanUp) => started.defer(cleanUp),
    proxy: async (url) => started.adopt(await startTcpProxy(url), (it) => it.close()),
    platform: async (options) => started.adopt(await startPlatform(options), (it) => it.stop()),
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}

/** Waits until the events are delivered, and checks that each used one attempt and nobody was blamed. */
export async function expectDeliveredBlamelessly(expect, { tenant, endpoint }, eventIds, within = A_MINUTE) {
  const log = async () =>
    Object.fromEntries(
      (await tenant.deliveries().catch(() => [])).map((it) => [
        it.eventId,
        `${it.status} ${it.attemptCount}`,
      ]),
    );
  await expect.poll(log, within).toEqual(Object.fromEntries(eventIds.map((id) => [id, 'delivered 1'])));
  for (const { id } of await tenant.deliveries())
    expect(await tenant.all(`/v1/webhook-deliveries/${id}/attempts`)).toMatchObject([
      { attempt: 1, error: null },
    ]);
  expect(await endpoint.read()).toMatchObject({ isActive: true, consecutiveFailures: 0, lastError: null });
}

export async function waitForDelivery(expect, { tenant }, eventId, expected) {
  const read = async () => (await tenant.deliveries({ eventId }))[0];
  await expect.poll(read, A_MINUTE).toMatchObject(expected);
  return read();
}
