import { describe, test } from 'vitest';
import { httpReceiver, loopbackClient, rawReceiver } from './support/loopback.ts';

function drip(socket, start: string | Buffer) {
  socket.write(start);
  const timer = setInterval(() => socket.write('a'), 1_000);
  socket.on('close', () => clearInterval(timer));
}

/** The start of a TLS handshake record of 4,096 bytes. */
const TLS_RECORD = Buffer.from([0x16, 3, 3, 0x10, 0]);
const never = () => new Promise(() => {});
const after = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));

describe.concurrent('the ten seconds', () => {
  test('end an attempt in any phase, close its socket and open no other', async (context) => {
    const { expect } = context;
    const cases = [
      ['http', () => {}, 'no answer came within 10 seconds'],
      ['http', (socket) => drip(socket, 'HTTP/1.1 200 OK\r\nx: '), 'no answer came within 10 seconds'],
      ['http', (socket) => drip(socket, 'HTTP/1.1 102 '), 'no answer came within 10 seconds'],
      ['https', () => {}, 'TLS handshake'],
      ['https', (socket) => drip(socket, TLS_RECORD), 'TLS handshake'],
    ];
    const check = async ([scheme, respond, reason]) => {
      const receiver = await rawReceiver(context, (socket, chunk) => chunk === 1 && respond(socket));
      const started = performance.now();
      const answer = await loopbackClient(context).post(receiver.url.replace('http', scheme));
      expect(performance.now() - started).toBeGreaterThan(9_900);
      expect(answer).toMatchObject({ timedOut: true, status: null, error: expect.stringContaining(reason) });
      await expect.poll(receiver.open).toBe(0);
      expect(receiver.sockets).toHaveLength(1);
    };
    await Promise.all(cases.map(check));
  });

  test('cover the lookup, as a shorter limit does at registration', async (context) => {
    const { client, post } = loopbackClient(context, { resolve: never });
    const [answer, refusal] = await Promise.all([
      post('https://slow.test'),
      client.checkUrl('https://slow.test', []),
    ]);
    context.expect(refusal).toContain('Looking up slow.test timed out');
    context.expect(answer).toMatchObject({ timedOut: true, error: refusal });
  });

  test('are shared by the lookup and the answer', async (context) => {
    const { port } = await httpReceiver(context, (response) => setTimeout(() => response.end(), 6_000));
    const { post } = loopbackClient(context, { resolve: () => after(6_000, ['127.0.0.1']) });
    context.expect((await post(`http://slow.test:${port}`)).timedOut).toBe(true);
  });

  test('are all there for a slow receiver, and a timeout on a reused socket is not resent', async (context) => {
    const slow = await httpReceiver(context, (response) => setTimeout(() => response.end(), 8_500));
    const tiring = await httpReceiver(context, (response, n) => n === 1 && response.end());
    const { post } = loopbackClient(context);
    await post(tiring.url);
    const answers = await Promise.all([post(slow.url), post(tiring.url)]);
    context.expect(answers).toMatchObject([{ ok: true }, { timedOut: true }]);
    context.expect(tiring.sockets).toHaveLength(1);
  });
});
