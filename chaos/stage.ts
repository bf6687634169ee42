import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { startLocalPostgres } from '../cli/dev/local-postgres.ts';
import { startLocalRedis } from '../cli/dev/local-redis.ts';
import { type Installation, startInstallation } from './rig/installation.ts';
import { type RestartableServer, startRestartable } from './rig/restartable-server.ts';
import { startTcpProxy, type TcpProxy } from './rig/tcp-proxy.ts';

/** All that a run can break. The product reaches each server through a proxy, and the run goes direct. */
export interface Stage extends Installation {
  postgres: RestartableServer;
  redis: RestartableServer;
  postgresProxy: TcpProxy;
  redisProxy: TcpProxy;
  redisSnapshotFile: string;
  pool: pg.Pool;
}

export async function startStage(started: AsyncDisposableStack, signal: AbortSignal): Promise<Stage> {
  const folder = mkdtempSync(join(tmpdir(), 'hookwright-chaos-'));
  started.defer(() => rmSync(folder, { recursive: true, force: true }));
  const postgres = await startRestartable((port) =>
    // A blackhole leaves its connections open at the server, so there must be room for many.
    startLocalPostgres({
      folder: join(folder, 'postgres'),
      port,
      settings: { fsync: 'on', max_connections: 300 },
    }),
  );
  started.defer(postgres.crash);
  const redis = await startRestartable((port) =>
    startLocalRedis({ folder: join(folder, 'redis'), port, settings: { appendonly: 'no' } }),
  );
  started.defer(redis.crash);
  const postgresProxy = started.adopt(await startTcpProxy(postgres.url), (proxy) => proxy.close());
  const redisProxy = started.adopt(await startTcpProxy(redis.url), (proxy) => proxy.close());
  const pool = new pg.Pool({ connectionString: postgres.url, max: 2, idleTimeoutMillis: 0 }).on(
    'error',
    () => {},
  );
  started.defer(() => pool.end());

  const settings = { DATABASE_URL: postgresProxy.url, REDIS_URL: redisProxy.url };
  const installation = await startInstallation({ apis: 2, workers: 3, settings }, started, signal);
  const redisSnapshotFile = join(folder, 'redis/dump.rdb');
  return { ...installation, postgres, redis, postgresProxy, redisProxy, redisSnapshotFile, pool };
}
