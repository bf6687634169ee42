import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempDisposableSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'vitest';

const MAIN = join(import.meta.dirname, '../../chaos/main.ts');

/** In a process group and a temporary folder of its own, so that anything it leaves behind shows. */
function startChaos(folder, args) {
  const child = spawn(process.execPath, [MAIN, ...args], {
    env: { ...process.env, TMPDIR: folder },
    detached: true,
  });
  let progress = '';
  child.stderr.on('data', (chunk) => {
    progress += chunk;
  });
  const ended = Promise.all([once(child, 'close'), text(child.stdout)]);
  return { child, progress: () => progress, ended: ended.then(([[code], stdout]) => ({ code, stdout })) };
}

function expectNothingLeft(expect, folder, { child }) {
  expect(readdirSync(folder)).toEqual([]);
  expect(() => process.kill(-child.pid, 0)).toThrow('ESRCH');
}

const newFolder = () => mkdtempDisposableSync(join(tmpdir(), 'hookwright-chaos-test-'));

test.concurrent('a short run through ten kinds of fault loses nothing', { timeout: 240_000 }, async ({
  expect,
  onTestFinished,
}) => {
  using folder = newFolder();
  const chaos = startChaos(folder.path, ['--seed', '13', '--events', '1000', '--end-oauth-leases', '--json']);
  onTestFinished(() => void chaos.child.kill());
  const { code, stdout } = await chaos.ended;
  expect(code, chaos.progress() + stdout).toBe(0);
  const { passed, counts, kinds, faults } = JSON.parse(stdout);
  expect(passed).toBe(true);
  expect(new Set(faults.map(({ kind }) => kind)).size).toBe(10);
  expect(counts.acknowledged).toBeGreaterThanOrEqual(1000);
  expect(counts.requests).toBeGreaterThan(counts.deliveries);
  expect(counts.inFlightAtFaults).toBeGreaterThan(0);
  expect(counts.abandoned).toBeGreaterThan(0);
  expect(counts.tokensRefused).toBeGreaterThan(0);
  for (const kind of ['plain', 'ordered', 'transformed', 'gateway', 'oauth']) {
    const { deliveries, requests, compared, comparedByApi, notLogged } = kinds[kind];
    expect(deliveries, kind).toBeGreaterThan(100);
    expect(compared + notLogged, kind).toBe(requests);
    expect(comparedByApi, kind).toBeGreaterThanOrEqual(50);
  }
  expectNothingLeft(expect, folder.path, chaos);
});

test.concurrent('an interrupted run stops all that it started', { timeout: 120_000 }, async ({
  expect,
  onTestFinished,
}) => {
  using folder = newFolder();
  const chaos = startChaos(folder.path, ['--events', '10']);
  onTestFinished(() => void chaos.child.kill());
  await expect.poll(chaos.progress, { timeout: 100_000 }).toContain('freeze');
  chaos.child.kill('SIGINT');
  expect(await chaos.ended).toEqual({ code: 130, stdout: '' });
  expectNothingLeft(expect, folder.path, chaos);
});

test.concurrent('a bad option is named', ({ expect }) => {
  const { status, stderr } = spawnSync(process.execPath, [MAIN, '--events', 'many'], { encoding: 'utf8' });
  expect(status).toBe(2);
  expect(stderr).toMatch(/--events.*must be a whole number/);
});
