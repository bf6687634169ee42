import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { TestProject } from 'vitest/node';
import { startLocalPostgres } from '../../cli/dev/local-postgres.ts';
import { startLocalRedis } from '../../cli/dev/local-redis.ts';
import { makeBundle } from './bundle.ts';
import { createCertificates } from './certificates.ts';
import { scheduleAsBatch } from './spare-cpu.ts';

declare module 'vitest' {
  interface ProvidedContext {
    runId: number;
    /** A superuser's URL. */
    postgresUrl: string;
    redisUrl: string;
    certificateDir: string;
    bundleDir: string;
  }
}

const given = (url?: string) => (url ? { url, stop: async () => {} } : undefined);

/** Halves each start from the source. Node writes the cache at a clean exit, and most servers are killed. */
function fillCompileCache() {
  const cwd = join(import.meta.dirname, '../..');
  process.env.NODE_COMPILE_CACHE = join(cwd, 'node_modules/.cache/node');
  const modules = ['api/start-api', 'workers/start-worker', 'test/support/time/preload'];
  const args = ['--eval', modules.map((module) => `import('./${module}.ts');`).join('')];
  return promisify(execFile)(process.execPath, args, { cwd });
}

/** Gives each run servers and certificates of its own, so that runs may overlap. */
export default async function setUp(project: TestProject) {
  scheduleAsBatch();
  const folder = mkdtempSync(join(tmpdir(), 'hookwright-test-'));
  const certificateDir = join(folder, 'certificates');
  const bundleDir = join(folder, 'bundle');
  createCertificates(certificateDir);
  const [postgres, redis] = await Promise.all([
    given(process.env.TEST_DATABASE_URL) ??
      startLocalPostgres({
        folder: join(folder, 'postgres'),
        // This server never outlives the run, so its writes need not reach the disk, nor its copied databases the log.
        settings: {
          max_connections: 300,
          fsync: 'off',
          full_page_writes: 'off',
          wal_level: 'minimal',
          max_wal_senders: 0,
        },
      }),
    given(process.env.TEST_REDIS_URL) ??
      startLocalRedis({ folder: join(folder, 'redis'), settings: { databases: 256, appendonly: 'no' } }),
    fillCompileCache(),
    makeBundle(bundleDir),
  ]);
  project.provide('runId', Date.now());
  project.provide('postgresUrl', postgres.url);
  project.provide('redisUrl', redis.url);
  project.provide('certificateDir', certificateDir);
  project.provide('bundleDir', bundleDir);

  return async () => {
    await Promise.all([postgres.stop({ abrupt: true }), redis.stop({ abrupt: true })]);
    rmSync(folder, { recursive: true, force: true });
  };
}
