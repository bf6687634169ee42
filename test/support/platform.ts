import { randomBytes } from 'node:crypto';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import pg from 'pg';
import { afterAll, beforeAll, expect, inject } from 'vitest';
import { findFreePort } from '../../cli/dev/free-port.ts';
import { queuePrefix } from '../../queues/queues.ts';
import { serverOptions } from '../../queues/redis.ts';
import { redisAddressOf } from '../../src/input/redis-url.ts';
import { apiClient, createTenant } from './api-client.ts';
import { spawnBundled } from './bundle.ts';
import { readCertificates } from './certificates.ts';
import { cloneDatabase } from './databases.ts';
import { loadDocument } from './documented-answers.ts';
import { startReceiver } from './receiver.ts';

/**
 * Real api and worker processes, started from the run's bundle, on a database of their own that has both
 * catalogs. `env` adds settings. `postgresUrl` and `redisUrl` replace the servers that the run shares.
 * `restored` is a migrated database to use instead, which keeps its installation's id and so its jobs.
 */
export async function startPlatform({ workers = 1, env = {}, postgresUrl, redisUrl, restored } = {}) {
  const certificates = readCertificates(inject('certificateDir'));
  const database = restored ?? (await cloneDatabase(postgresUrl));
  const pool = new pg.Pool({ connectionString: database.url, max: 2 }).on('error', () => {});
  if (!restored) await pool.query('update installation set id = default');
  const [{ id: installationId }] = (await pool.query('select id from installation')).rows;
  const settings = {
    DATABASE_URL: database.url,
    REDIS_URL: redisUrl ?? inject('redisUrl'),
    ADMIN_TOKEN: randomBytes(24).toString('hex'),
    ENCRYPTION_KEY: randomBytes(32).toString('base64'),
    ALLOW_PRIVATE_TARGETS: '127.0.0.1/32',
    NODE_EXTRA_CA_CERTS: certificates.caFile,
    PORT: String(await findFreePort()),
    ...env,
  };
  const redis = new Redis({ ...serverOptions(redisAddressOf(settings.REDIS_URL)), lazyConnect: true }).on(
    'error',
    () => {},
  );
  const cleanUps = [];
  const spawn = (args, overrides, nodeOptions) =>
    spawnBundled(inject('bundleDir'), args, { ...settings, ...overrides }, nodeOptions);

  async function start(role, overrides, nodeOptions) {
    const started = spawn([role], overrides, nodeOptions);
    platform.processes.push(started);
    await started.printed(`${role} started`);
    return started;
  }

  const platform = {
    settings,
    url: `http://127.0.0.1:${settings.PORT}`,
    processes: [],
    redis,
    sql: async (text, values) => (await pool.query(text, values)).rows,
    client: (token, headers) => apiClient(() => platform.url, token, headers),
    createTenant: (options) => createTenant(platform, options),
    /** Runs a command to its end, and resolves to `{code, stdout, stderr}`. */
    run: (args, overrides) => spawn(args, overrides).exited,
    startWorker: (overrides, nodeOptions) => start('worker', overrides, nodeOptions),
    /** Without a PORT in `overrides`, it takes the first API's place. */
    async startApi(overrides = {}, nodeOptions = []) {
      const started = await start('api', overrides, nodeOptions);
      const url = `http://127.0.0.1:${overrides.PORT ?? settings.PORT}`;
      await loadDocument(url);
      return { ...started, url };
    },
    async startReceiver({ https = false, ...options } = {}) {
      const receiver = await startReceiver({ ...options, tls: https ? certificates : undefined });
      cleanUps.push(receiver.close);
      return receiver;
    },
    /** A tenant with one endpoint and its receiver. Other options are the endpoint's. */
    async setUp({ answer, ...options } = {}) {
      const [tenant, receiver] = await Promise.all([
        platform.createTenant(),
        platform.startReceiver({ answer }),
      ]);
      return { tenant, receiver, endpoint: await tenant.addEndpoint(receiver, options) };
    },
    queue(name = 'deliveries') {
      const queue = new Queue(name, {
        connection: redis,
        prefix: queuePrefix(installationId),
        skipMetasUpdate: true,
      });
      cleanUps.push(() => queue.close());
      return queue.on('error', () => {});
    },
    /** Also fails the test if a process crashed, or logged a fault of its own. */
    async stop() {
      const crashed = platform.processes
        .filter(({ child }) => child.exitCode > 0)
        .map(({ output }) => output());
      await Promise.all(platform.processes.map((started) => started.discard?.() ?? started.stop('SIGKILL')));
      await Promise.all(cleanUps.map((cleanUp) => cleanUp()));
      redis.disconnect();
      await pool.end();
      await database.drop();
      expect(crashed).toEqual([]);
      expect(
        platform.processes.flatMap(({ logs }) => logs()).filter(({ level }) => level === 'error'),
      ).toEqual([]);
    },
  };
  platform.admin = platform.client(settings.ADMIN_TOKEN.split(',')[0]);
  [platform.api, ...platform.workers] = await Promise.all([
    platform.startApi(),
    ...Array.from({ length: workers }, () => platform.startWorker()),
  ]).catch(async (error) => {
    await Promise.all(platform.processes.map((started) => started.stop('SIGKILL')));
    throw error;
  });
  return platform;
}

/** One platform for all the tests of a file, each of which makes tenants of its own. */
export function usePlatform(options) {
  let platform;
  beforeAll(async () => {
    platform = await startPlatform(options);
  });
  afterAll(() => platform?.stop());
  return new Proxy({}, { get: (_, name) => platform[name] });
}
