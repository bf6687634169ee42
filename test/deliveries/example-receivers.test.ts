import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { expect, inject, onTestFinished, test } from 'vitest';
import { findFreePort } from '../../cli/dev/free-port.ts';
import { readCertificates } from '../support/certificates.ts';
import { eventually, expectBalancedBooks } from '../support/engine.ts';
import { usePlatform } from '../support/platform.ts';

const platform = usePlatform({ workers: 2 });
const { key, cert, keyFile, certFile } = readCertificates(inject('certificateDir'));

/** Returns the lines that the example prints. */
async function startExample([program, ...args], env) {
  const child = spawn(program, args, { env: { PATH: process.env.PATH, ...env } });
  onTestFinished(() => child.kill());
  const lines = [];
  createInterface(child.stdout).on('line', (line) => lines.push(line));
  await once(child.stderr, 'data');
  return lines;
}

async function startNode(tenant) {
  const PORT = await findFreePort();
  const { secret } = await tenant.addEndpoint({ url: `https://127.0.0.1:${PORT}/` });
  const env = { PORT, WEBHOOK_SECRET: secret, TLS_CERT: certFile, TLS_KEY: keyFile };
  return startExample([process.execPath, 'examples/receiver.mjs'], env);
}

async function startPhp(tenant) {
  const port = await findFreePort();
  // PHP's own server has no TLS, and closes each connection.
  const terminator = createServer({ key, cert }, (incoming, response) => {
    const { method, headers } = incoming;
    const toPhp = request({ host: '127.0.0.1', port, method, headers }, (answer) =>
      response.writeHead(answer.resume().statusCode).end(),
    );
    pipeline(incoming, toPhp, () => {});
  });
  await once(terminator.listen(0, '127.0.0.1'), 'listening');
  const INBOX_DIR = mkdtempSync(join(tmpdir(), 'hookwright-inbox-'));
  onTestFinished(() => {
    terminator.close().closeAllConnections();
    rmSync(INBOX_DIR, { recursive: true });
  });
  const { secret } = await tenant.addEndpoint({ url: `https://127.0.0.1:${terminator.address().port}/` });
  const command = ['php', '-q', '-S', `127.0.0.1:${port}`, 'examples/receiver.php'];
  return startExample(command, { WEBHOOK_SECRET: secret, INBOX_DIR });
}

test('1,000 events reach three HTTPS endpoints once each, and verify in Node and PHP', async () => {
  const tenant = await platform.createTenant();
  const outputs = [await startNode(tenant), await startNode(tenant), await startPhp(tenant)];
  const ids = await tenant.publishMany(1000, (index) => ({ data: { index, note: 'Åsa 山田 👩‍👩‍👧 \0' } }));

  await eventually(() => platform.sql('select 1 from open_deliveries limit 1'), [], 100_000);
  for (const lines of outputs) {
    await eventually(() => lines.length, 1000);
    expect(lines.sort()).toEqual(ids.map((id) => `${id} verified member.created`).sort());
  }
  expect(await platform.sql('select distinct error from attempts')).toEqual([{ error: null }]);
  const attemptsOf = ({ logs }) => logs().filter(({ outcome }) => outcome === 'delivered').length;
  await eventually(() => attemptsOf(platform.workers[0]) + attemptsOf(platform.workers[1]), 3000);
  expect(Math.min(...platform.workers.map(attemptsOf))).toBeGreaterThan(0);
  await expectBalancedBooks(platform);
}, 120_000);
