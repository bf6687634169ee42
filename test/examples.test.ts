import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Agent, request } from 'undici';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { findFreePort } from '../cli/dev/free-port.ts';
import { readCertificates } from './support/certificates.ts';

const SECRET = 'whsec_c2VjcmV0+/=';
const { caFile, certFile, keyFile } = readCertificates(inject('certificateDir'));
const dispatcher = new Agent({ connect: { ca: readFileSync(caFile) } });

describe.each([
  { name: 'Node', scheme: 'https', command: () => [process.execPath, 'examples/receiver.mjs'] },
  {
    name: 'PHP',
    scheme: 'http',
    command: (port) => ['php', '-q', '-S', `127.0.0.1:${port}`, 'examples/receiver.php'],
  },
])('the $name example', ({ scheme, command }) => {
  let port: number;
  let receiver: ChildProcessWithoutNullStreams;
  let lines: AsyncIterator<string>;
  const INBOX_DIR = mkdtempSync(join(tmpdir(), 'hookwright-inbox-'));

  beforeAll(async () => {
    port = await findFreePort();
    const [program, ...args] = command(port);
    const settings = { PORT: port, WEBHOOK_SECRET: SECRET, TLS_CERT: certFile, TLS_KEY: keyFile, INBOX_DIR };
    receiver = spawn(program, args, { env: { PATH: process.env.PATH, ...settings } });
    lines = createInterface(receiver.stdout)[Symbol.asyncIterator]();
    await once(receiver.stderr, 'data');
  });

  afterAll(() => {
    receiver.kill();
    rmSync(INBOX_DIR, { recursive: true });
  });

  async function send(id, { age = 0, secret = SECRET, alter = (body) => body, headers = {} } = {}) {
    const body = `{"id":"${id}","type":"a.b","data":{ "n": 12345678901234567890, "\\u0000": "å😀", "p": 1.10 }}`;
    const timestamp = String(Math.floor(Date.now() / 1000) - age);
    const signature = `v1=${createHmac('sha256', secret).update(`${timestamp}.${body}`).digest('hex')}`;
    const response = await request(`${scheme}://127.0.0.1:${port}/`, {
      dispatcher,
      method: 'POST',
      body: alter(body),
      headers: {
        'content-type': 'application/json',
        'custas-event-id': id,
        'custas-timestamp': timestamp,
        'custas-signature': signature,
        ...headers,
      },
    });
    await response.body.dump();
    return [response.statusCode, (await lines.next()).value];
  }

  test('accepts an event once, knowing a duplicate by its signed id', async () => {
    expect(await send('one', { age: 290 })).toEqual([204, 'one verified a.b']);
    expect(await send('one', { headers: { 'custas-event-id': 'two' } })).toEqual([204, 'one duplicate a.b']);
  });

  test.each([
    ['another secret', { secret: 'whsec_other' }],
    ['a changed body', { alter: (body) => body.replace('1.10', '1.1') }],
    ['an old timestamp', { age: 310 }],
    ['a future timestamp', { age: -310 }],
    ['a short signature', { headers: { 'custas-signature': 'v1=' } }],
    ['no signature', { headers: { 'custas-signature': undefined, 'custas-timestamp': undefined } }],
  ])('rejects %s, and still takes the real event', async (name, fault) => {
    const id = name.replaceAll(' ', '-');
    expect(await send(id, fault)).toEqual([401, `${id} rejected`]);
    expect(await send(id)).toEqual([204, `${id} verified a.b`]);
  });
});
