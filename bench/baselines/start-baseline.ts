import { randomUUID } from 'node:crypto';
import { findFreePort } from '../../cli/dev/free-port.ts';
import { generateSecret, profileOf } from '../../src/profiles/profile.ts';
import { startChild } from '../child.ts';
import { Api, type Contender } from '../contender.ts';
import type { WorkerState } from './baseline.ts';

const PROGRAMS = {
  ceiling: 'bullmq-process.ts',
  plain: 'bullmq-process.ts',
  graphile: 'graphile-process.ts',
  graphile_grouped: 'graphile-process.ts',
};
export type BaselineName = keyof typeof PROGRAMS;

export async function startBaseline(name: BaselineName, env: Record<string, string>): Promise<Contender> {
  const port = await findFreePort();
  const settings = { ...env, BASELINE: name, PORT: String(port) };
  const server = await startChild(`baselines/${PROGRAMS[name]}`, { ...settings, ROLE: 'api' });
  const worker = await startChild(`baselines/${PROGRAMS[name]}`, { ...settings, ROLE: 'worker' });
  const state: WorkerState = { concurrency: 100, held: false };
  const change = (changes: Partial<WorkerState>): Promise<void> => worker.ask(Object.assign(state, changes));
  await change({});
  const api = new Api(port);
  return {
    setConcurrency: (concurrency) => change({ concurrency }),
    async addTenant(endpoints) {
      const tenant = randomUUID();
      const secrets = new Map<string, string>();
      for (const spec of endpoints) {
        const secret = generateSecret(profileOf('custas'));
        secrets.set(new URL(spec.url).pathname, secret);
        await server.ask({ tenant, spec, secret });
      }
      return { api, token: tenant, secrets, hold: (held) => change({ held }) };
    },
  };
}
