import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findFreePort } from '../cli/dev/free-port.ts';
import { Database } from '../src/db/database.ts';
import { migrate } from '../src/installation/migrate.ts';
import { ownRelease } from '../src/installation/release.ts';
import { SCOPES } from '../src/organizations/organization-entities.ts';
import { purge } from '../src/retention/purge.ts';
import { Api, type EndpointSpec, type Tenant } from './contender.ts';
import { TYPES } from './payload.ts';
import { takePeakMb } from './usage.ts';

export interface ProductTenant extends Tenant {
  id: string;
  endpointIds: string[];
  remove(): Promise<void>;
}

const MAIN = join(import.meta.dirname, '../bin/hookwright.js');

/** The product as its users run it: real processes with default settings, each logging to a file. */
export class Hookwright {
  readonly db: Database;
  readonly url: string;
  server: ChildProcess | undefined;
  workers: ChildProcess[] = [];
  readonly #api: Api;
  readonly #folder: string;
  readonly #settings: Record<string, string>;
  /** Each reading of the workers' peak memory, in MB. One is taken before they are replaced. */
  readonly workerPeaks: number[] = [];
  readonly adminToken = randomBytes(24).toString('hex');

  private constructor(folder: string, env: Record<string, string>, port: number) {
    this.db = new Database(String(env.DATABASE_URL), { release: ownRelease().id });
    this.url = `http://127.0.0.1:${port}`;
    this.#api = new Api(port);
    this.#folder = folder;
    this.#settings = {
      ...env,
      PORT: String(port),
      ADMIN_TOKEN: this.adminToken,
      ENCRYPTION_KEY: randomBytes(32).toString('base64'),
      ALLOW_PRIVATE_TARGETS: '127.0.0.1/32',
    };
  }

  static async start(folder: string, env: Record<string, string>): Promise<Hookwright> {
    await migrate(String(env.DATABASE_URL));
    const port = await findFreePort();
    const product = new Hookwright(folder, env, port);
    product.server = await product.#spawn('api', port, {});
    await product.setWorkers(1);
    for (const type of TYPES) await product.defineType(type);
    return product;
  }

  get databaseUrl(): string {
    return String(this.#settings.DATABASE_URL);
  }

  async restartApi(settings: Record<string, string> = {}): Promise<void> {
    if (this.server?.kill()) await once(this.server, 'exit');
    this.server = await this.#spawn('api', Number(this.#settings.PORT), settings);
  }

  /** Replaces the workers. */
  async setWorkers(count: number, settings: Record<string, string> = {}): Promise<void> {
    this.takeWorkerPeakMb();
    await Promise.all(this.workers.map((worker) => worker.kill() && once(worker, 'exit')));
    this.workers = await Promise.all(
      Array.from({ length: count }, async () => {
        const port = await findFreePort();
        return this.#spawn('worker', port, { ...settings, WORKER_PORT: String(port) });
      }),
    );
  }

  /** The most memory that a running worker has had since this was last asked. */
  takeWorkerPeakMb(): number {
    const peak = Math.max(0, ...this.workers.map(({ pid }) => takePeakMb(pid)));
    this.workerPeaks.push(peak);
    return peak;
  }

  defineType(name: string, definition: object = {}): Promise<unknown> {
    return this.#admin('PUT', `/v1/admin/event-types/${name}`, definition);
  }

  async addTenant(endpoints: EndpointSpec[]): Promise<ProductTenant> {
    const organization = await this.#admin<{ id: string; tenants: { live: string } }>(
      'POST',
      '/v1/admin/organizations',
      { name: 'Benchmark' },
    );
    const path = `/v1/admin/organizations/${organization.id}`;
    const { key } = await this.#admin<{ key: string }>('POST', `${path}/api-keys`, {
      environment: 'live',
      scopes: SCOPES,
    });
    const created: { id: string; url: string; secret: string }[] = [];
    for (const spec of endpoints)
      created.push(await this.#api.call(key, 'POST', '/v1/webhook-endpoints', spec));
    return {
      api: this.#api,
      token: key,
      id: organization.tenants.live,
      endpointIds: created.map(({ id }) => id),
      secrets: new Map(created.map(({ url, secret }) => [new URL(url).pathname, secret])),
      hold: (suspended) => this.#admin('PATCH', path, { suspended }),
      remove: () => this.#admin('DELETE', path),
    };
  }

  /** Resolves when every attempt is recorded and nothing waits. */
  async settled(): Promise<void> {
    for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(50)) {
      if ((await this.db.sql('select from open_deliveries order by endpoint_key limit 1')).length === 0)
        return;
    }
    throw new Error('Deliveries were still open after two minutes.');
  }

  /** Has the leftovers of removed tenants cleared away now, and not during a later measurement. */
  async forgetDeleted(): Promise<void> {
    await this.settled();
    await purge(this.db, 30 * 86_400_000);
    await this.db.sql('vacuum analyze');
  }

  async stop(): Promise<void> {
    await Promise.all(
      [this.server, ...this.workers].map((child) => child?.kill('SIGKILL') && once(child, 'exit')),
    );
    await this.db.close();
  }

  #admin<Reply>(method: string, path: string, body?: object): Promise<Reply> {
    return this.#api.call(this.adminToken, method, path, body);
  }

  async #spawn(
    role: 'api' | 'worker',
    port: number,
    settings: Record<string, string>,
  ): Promise<ChildProcess> {
    const log = openSync(join(this.#folder, `${role}.log`), 'a');
    const env = {
      PATH: process.env.PATH,
      NODE_OPTIONS: process.env.NODE_OPTIONS,
      ...this.#settings,
      ...settings,
    };
    const child = spawn(process.execPath, [MAIN, role], { env, stdio: ['ignore', log, 'inherit'] });
    process.on('exit', () => child.kill('SIGKILL')).setMaxListeners(0);
    while (
      !(await fetch(`http://127.0.0.1:${port}/readyz`).then(
        ({ ok }) => ok,
        () => false,
      ))
    ) {
      if (child.exitCode !== null) throw new Error(`hookwright ${role} did not start.`);
      await sleep(100);
    }
    return child;
  }
}
