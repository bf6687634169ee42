import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import pg from 'pg';
import { startPgBouncer } from '../chaos/rig/pgbouncer.ts';
import { startLocalPostgres } from '../cli/dev/local-postgres.ts';
import { startLocalRedis } from '../cli/dev/local-redis.ts';
import { createCertificates } from '../test/support/certificates.ts';
import { type BaselineName, startBaseline } from './baselines/start-baseline.ts';
import type { Contender } from './contender.ts';
import { Hookwright } from './hookwright.ts';
import { Receiver } from './receiver.ts';

/** All else is PostgreSQL's default, fsync and synchronous_commit included. */
export const POSTGRES_SETTINGS = { shared_buffers: '1GB', max_wal_size: '8GB', max_connections: 200 };

export interface Lab {
  product: Hookwright;
  /** Each is started when it is first asked for. */
  baseline(name: BaselineName): Promise<Contender>;
  receiver: Receiver;
  /** For the endpoints that disturb, so that the measured receiver's own event loop stays calm. */
  otherReceiver: Receiver;
  redis: Redis;
  /** How many times each figure is measured. */
  runs: number;
  /** The million of the large rows. */
  size: number;
  /** Makes an empty database on the same server, and returns its URL. */
  createDatabase(name: string): Promise<string>;
  /** Another installation on the same servers, which ends with `started`. */
  startOther(way: 'direct' | 'pooled', started: AsyncDisposableStack): Promise<Hookwright>;
  stop(): Promise<void>;
}

/** Private servers on loopback, which all contenders share. */
export async function startLab(runs: number, size: number): Promise<Lab> {
  const folder = mkdtempSync(join(tmpdir(), 'hookwright-bench-'));
  const certificates = createCertificates(join(folder, 'certificates'));
  const [postgres, redisServer] = await Promise.all([
    startLocalPostgres({ folder: join(folder, 'postgres'), settings: POSTGRES_SETTINGS }),
    // With no log to write, Redis is at its fastest, which helps the ceiling most.
    startLocalRedis({ folder: join(folder, 'redis'), settings: { appendonly: 'no' } }),
  ]);
  const stopServers = async (): Promise<void> => {
    await Promise.all([postgres.stop({ abrupt: true }), redisServer.stop({ abrupt: true })]);
    rmSync(folder, { recursive: true, force: true });
  };
  process.once('SIGINT', () => stopServers().finally(() => process.exit(130)));

  const createDatabase = async (database: string): Promise<string> => {
    const client = new pg.Client(postgres.url);
    await client.connect();
    await client.query(`create database ${database}`).finally(() => client.end());
    return Object.assign(new URL(postgres.url), { pathname: database }).href;
  };
  const settingsFor = async (database: string): Promise<Record<string, string>> => {
    const DATABASE_URL = await createDatabase(database);
    return { DATABASE_URL, REDIS_URL: redisServer.url, NODE_EXTRA_CA_CERTS: certificates.caFile };
  };
  const baselines = new Map<BaselineName, Contender>();
  const [product, receiver, otherReceiver] = await Promise.all([
    Hookwright.start(folder, await settingsFor('hookwright')),
    Receiver.start(certificates),
    Receiver.start(certificates),
  ]);
  const redis = new Redis(redisServer.url).on('error', () => {});
  return {
    product,
    async baseline(name) {
      const started = baselines.get(name) ?? (await startBaseline(name, await settingsFor(name)));
      baselines.set(name, started);
      return started;
    },
    receiver,
    otherReceiver,
    redis,
    runs,
    size,
    createDatabase,
    async startOther(way, started) {
      const settings = await settingsFor(way);
      if (way === 'pooled') {
        const pooler = await startPgBouncer({
          folder: join(folder, way),
          serverUrl: String(settings.DATABASE_URL),
        });
        started.defer(() => pooler.stop({ abrupt: true }));
        settings.DATABASE_URL = pooler.url;
      }
      return started.adopt(await Hookwright.start(folder, settings), (other) => other.stop());
    },
    stop: () => product.stop().finally(stopServers),
  };
}
