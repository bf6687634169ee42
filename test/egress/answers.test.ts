import { setTimeout as delay } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { refuseHeader } from '../../src/egress/custom-headers.ts';
import { excerptOf, readExcerpt } from '../../src/egress/excerpt.ts';
import { httpReceiver, loopbackClient, rawReceiver } from './support/loopback.ts';

const OK = 'HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok';

async function answerTo(context, respond, request = {}) {
  const receiver = await rawReceiver(context, (socket, chunk) => chunk === 1 && respond(socket));
  return { receiver, answer: await loopbackClient(context).post(receiver.url, request) };
}

describe('the request', () => {
  test('arrives with its path, query, headers and bytes as given', async (context) => {
    const { port, requests } = await httpReceiver(context);
    const path = "/a/../%2e/b?sig=a%2Fb%3D&x=1+2&x=3&q='";
    const body = new TextEncoder().encode('..{"name":"Åsa 山田 👩‍👩‍👧"}').subarray(2);
    const request = { headers: { 'X-Key': 'a b' }, body };

    expect(await loopbackClient(context).post(`http://My_App.test:${port}${path}#part`, request)).toEqual({
      ok: true,
      status: 200,
      excerpt: 'ok',
      isCut: false,
      error: null,
      timedOut: false,
      retryAfter: null,
      address: '127.0.0.1',
    });
    const headers = {
      host: `my_app.test:${port}`,
      connection: 'keep-alive',
      'content-type': 'application/json',
      'content-length': String(body.length),
      'x-key': 'a b',
    };
    expect(requests).toEqual([{ method: 'POST', url: path, headers, body: Buffer.from(body) }]);
  });

  test('carries any custom header that was accepted', async (context) => {
    const { url, requests } = await httpReceiver(context);
    const { post } = loopbackClient(context);
    const check = async (name, value) => {
      fc.pre(refuseHeader(name, value) === undefined);
      await post(url, { headers: { [name]: value } });
      expect(requests.pop().headers[name.toLowerCase()]).toBe(value.trim());
    };
    const names = fc.string({ maxLength: 5 }).map((name) => `x${name}`);
    await fc.assert(fc.asyncProperty(names, fc.string(), check), { seed: 4 });
  });

  test('fails, unsent, with a header that cannot go on the wire', async (context) => {
    const { url, requests } = await httpReceiver(context);
    const answer = await loopbackClient(context).post(url, { headers: { 'x-key': 'a\r\nb: c' } });
    expect(answer.error).toContain('header that cannot be sent');
    expect(requests).toEqual([]);
  });
});

test.for([
  ['Bearer abcd/efgh', 'got Bearer abcd/efgh twice: Bearer abcd/efgh', 'got [masked] twice: [masked]'],
  ['Bearer abcd/efgh', '{"error":"Bearer token abcd\\/efgh"}', '{"error":"Bearer token [masked]"}'],
  ['pass "word"', '{"key":"pass \\"word\\""}', '{"key":"[masked]"}'],
  ['v1=0123456789', 'not 0123456789', 'not [masked]'],
  ['2', 'version 2 is gone', 'version 2 is gone'],
  ['0123456789', `${'.'.repeat(1991)}0123456789`, `${'.'.repeat(1991)}[masked]`],
])('an excerpt masks an echo of a secret (%#)', ([secret, answer, excerpt]) => {
  expect(readExcerpt(Buffer.from(answer), undefined, { secrets: [secret] }).text).toBe(excerpt);
});

describe('the status decides', () => {
  test.for([200, 202, 204, 299, 300, 304, 400, 404, 408, 410, 500, 999])('%i', async (status, context) => {
    const { url, requests } = await httpReceiver(context, (response) =>
      response.writeHead(status, 'mine').end(),
    );
    const answer = await loopbackClient(context).post(url);
    expect(answer).toMatchObject({ ok: status < 300, status, excerpt: '' });
    expect(answer.error).toEqual(status < 300 ? null : expect.stringContaining(`answered ${status}`));
    expect(String(answer.error)).not.toMatch(/mine|token/);
    expect(requests).toHaveLength(1);
  });

  test('Retry-After is passed on', async (context) => {
    const head = 'HTTP/1.1 429 \r\nRetry-After: 120 \r\nretry-after: 5\r\n\r\n';
    expect((await answerTo(context, (socket) => socket.end(head))).answer.retryAfter).toBe('120');
  });

  test.for([301, 302, 307, 308])('%i names the origin, and is not followed', async (status, context) => {
    const elsewhere = await httpReceiver(context);
    const location = elsewhere.url.replace('//', '//user:token@');
    const { url } = await httpReceiver(context, (response) => response.writeHead(status, { location }).end());
    const { error } = await loopbackClient(context).post(url);
    expect(error).toContain(`a redirect to http://127.0.0.1:${elsewhere.port}.`);
    expect(error).not.toContain('token');
    expect(elsewhere.sockets).toEqual([]);
  });

  test.for([
    ['/token/', 'a redirect to another path on http://127.0.0.1:'],
    ['data:,token', 'a redirect. '],
    ['http://[token', 'a redirect. '],
  ])('a redirect to %s', async ([location, said], context) => {
    const { url } = await httpReceiver(context, (response) => response.writeHead(302, { location }).end());
    const { error } = await loopbackClient(context).post(url);
    expect(error).toContain(said);
    expect(error).not.toContain('token');
  });

  test.for([
    ['HTTP/1.0 with no length', 'HTTP/1.0 200 OK\r\n\r\nok', 'ok'],
    ['a body shorter than its length', 'HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nok', 'ok'],
    ['a body longer than its length', `${OK}ay`, 'ok'],
    ['broken chunks', 'HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n2\r\nok\r\nzz', 'ok'],
    ['large cookies', `HTTP/1.1 200 OK\r\nset-cookie: ${'a'.repeat(40_000)}\r\n\r\n`, ''],
    ['a body that reads like a 100', 'HTTP/1.1 200 OK\r\n\r\nHTTP/1.1 100 \r\n\r\n', 'HTTP/1.1 100 \r\n\r\n'],
  ])('despite %s', async ([, bytes, excerpt], context) => {
    const { answer } = await answerTo(context, (socket) => socket.end(bytes));
    expect(answer).toMatchObject({ ok: true, excerpt });
  });

  test('after 1xx answers, wherever the packets break, on one connection', async (context) => {
    const bytes = `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nlink: </a>\r\n\r\n${OK}`;
    const receiver = await rawReceiver(context, async (socket, cut) => {
      socket.write(bytes.slice(0, cut));
      await delay(2);
      if (cut < bytes.length) socket.write(bytes.slice(cut));
    });
    const { post } = loopbackClient(context);
    for (const _ of bytes) expect(await post(receiver.url)).toMatchObject({ status: 200, excerpt: 'ok' });
    expect(receiver.sockets).toHaveLength(1);
  });

  test.for([
    ['reads no more', (socket, bytes) => socket.pause().write(bytes)],
    ['hangs up', (socket, bytes) => socket.pause().write(bytes, () => socket.destroy())],
  ])('when the receiver answers a large request early and %s', async ([, respond], context) => {
    const receiver = await rawReceiver(context, (socket) => respond(socket, OK.replace('200', '413')));
    const { post } = loopbackClient(context);
    const body = Buffer.alloc(16 * 2 ** 20);
    for (let round = 0; round < 5; round++) expect((await post(receiver.url, { body })).status).toBe(413);
    expect(receiver.sockets).toHaveLength(5);
  });

  test('when the body never ends', async (context) => {
    const { answer, receiver } = await answerTo(context, (socket) => {
      const pour = () => socket.write('a'.repeat(65_536), (error) => error ?? setImmediate(pour));
      socket.write('HTTP/1.1 200 OK\r\n\r\n', pour);
    });
    expect(answer).toMatchObject({ ok: true, excerpt: 'a'.repeat(2_000) });
    await expect.poll(receiver.open).toBe(0);
    // What the kernel's buffers took before our hanging up was noticed.
    expect(receiver.sockets[0].bytesWritten).toBeLessThan(16 * 2 ** 20);
  });

  test('when the body stalls', async (context) => {
    const { answer, receiver } = await answerTo(context, (socket) => socket.write(OK.slice(0, -1)));
    expect(answer).toMatchObject({ ok: true, excerpt: 'o', isCut: true, timedOut: false });
    await expect.poll(receiver.open).toBe(0);
  });

  test('when the connection is reset in the body', async (context) => {
    const { answer } = await answerTo(context, (socket) => {
      socket.write(OK.slice(0, -1), () => setTimeout(() => socket.resetAndDestroy(), 50));
    });
    expect(answer).toMatchObject({ ok: true, excerpt: 'o' });
  });
});

test.for([
  ['hangs up', (socket) => socket.end(), 'closed before an answer'],
  ['resets', (socket) => socket.resetAndDestroy(), 'closed before an answer'],
  ['stops in its headers', (socket) => socket.end('HTTP/1.1 200 OK\r\nserv'), 'closed before an answer'],
  ['stops after a 100', (socket) => socket.end('HTTP/1.1 100 Continue\r\n\r\n'), 'closed before an answer'],
  ['is not HTTP', (socket) => socket.write('SSH-2.0-token\0\x1b[2J\r\n'), 'not valid HTTP'],
  ['has a status below 100', (socket) => socket.write('HTTP/1.1 099 X\r\n\r\n'), 'not valid HTTP'],
  ['switches protocols', (socket) => socket.write('HTTP/1.1 101 X\r\n\r\n'), 'not valid HTTP'],
  ['sends endless headers', (socket) => socket.write(`HTTP/1.1 200 OK\r\na: ${'a'.repeat(1e5)}`), '64 KiB'],
  ['sends endless 1xx', (socket) => socket.write('HTTP/1.1 102 X\r\n\r\n'.repeat(1e4)), '64 KiB'],
])('a receiver that %s has failed', async ([, respond, reason], context) => {
  const { answer, receiver } = await answerTo(context, respond);
  expect(answer).toMatchObject({ ok: false, status: null, timedOut: false, address: '127.0.0.1' });
  expect(answer.error).toContain(reason);
  expect(answer.error).not.toMatch(/token|\p{Cc}/u);
  await expect.poll(receiver.open).toBe(0);
  expect(receiver.sockets).toHaveLength(1);
});

test('a damaged answer gives a result, and never a throw or a stray error', async (context) => {
  let bytes: Buffer;
  const receiver = await rawReceiver(context, (socket) => socket.end(bytes));
  const { post } = loopbackClient(context);
  const check = async (edits) => {
    bytes = Buffer.from(
      `HTTP/1.1 100 X\r\n\r\nHTTP/1.1 302 X\r\nlocation: //a/\r\ncontent-length: 2\r\n\r\nok`,
    );
    for (const [at, byte] of edits) bytes[at % bytes.length] = byte;
    const { ok, error } = await post(receiver.url);
    expect(error).toEqual(ok ? null : expect.stringMatching(/^[ -~]+\.$/));
  };
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 });
  await fc.assert(fc.asyncProperty(edits, check), { seed: 5, numRuns: 300 });
});

describe('the excerpt', () => {
  test('of gzip that we did not ask for is text', async (context) => {
    const { url } = await httpReceiver(context, (response) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('ok')),
    );
    const { ok, excerpt } = await loopbackClient(context).post(url);
    expect([ok, excerpt.isWellFormed(), excerpt.includes('\0')]).toEqual([true, true, false]);
  });

  test.for([
    ['text/plain; charset=ISO-8859-1', Buffer.from('Ungültig', 'latin1'), 'Ungültig'],
    ['text/html;Charset="windows-1252"', Buffer.of(0x80, 0x35), '€5'],
    ['text/plain; charset=Shift_JIS', Buffer.of(0x8e, 0x52), '山'],
    ['text/plain; charset=utf-16', Buffer.from('\ufeffå\0', 'utf16le'), 'å\ufffd'],
    ['application/json', 'Ungültig', 'Ungültig'],
    ['text/plain; charset=none', 'Ungültig', 'Ungültig'],
    ['nonsense', 'Ungültig', 'Ungültig'],
  ])('of %s is read in its charset, or else in UTF-8', async ([type, body, excerpt], context) => {
    const { url } = await httpReceiver(context, (response) =>
      response.writeHead(400, { 'content-type': type }).end(body),
    );
    expect(await loopbackClient(context).post(url)).toMatchObject({ excerpt });
  });

  test.each([
    [`${'a'.repeat(1_999)}😀b`, 'a'.repeat(1_999)],
    [`${'a'.repeat(1_998)}😀b`, `${'a'.repeat(1_998)}😀`],
    [`${'a'.repeat(1_997)}👩‍👩‍👧`, 'a'.repeat(1_997)],
    ['山'.repeat(5_000), '山'.repeat(2_000)],
  ])('ends on a whole character (%#)', (body, excerpt) => expect(excerptOf(Buffer.from(body))).toBe(excerpt));

  test('of any bytes is short, valid text with no NUL', async () => {
    const check = (bytes) => {
      const excerpt = excerptOf(Buffer.from(bytes));
      expect(excerpt.length <= 2_000 && excerpt.isWellFormed() && !excerpt.includes('\0')).toBe(true);
    };
    await fc.assert(fc.property(fc.uint8Array({ maxLength: 9_000, size: 'max' }), check), { seed: 6 });
  });
});
