import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { createServer } from 'node:https';
import { afterAll, expect, inject } from 'vitest';
import { readCertificates } from '../support/certificates.ts';

/**
 * Ends TLS, takes `path` off, and passes the request to `apiUrl(request)` under that one's host name, as nginx does by
 * default. It rewrites no answer. The file fails if anything asked for a place outside `path`.
 * With no URL, the server is down.
 */
export async function useProxy(path, apiUrl) {
  const strays = [];
  const server = createServer(readCertificates(inject('certificateDir')), (request, response) => {
    if (!request.url.startsWith(`${path}/`)) {
      // A browser asks for this by itself, on a page that isn't HTML.
      if (request.url !== '/favicon.ico') strays.push(request.url);
      return response.writeHead(204).end();
    }
    if (!apiUrl(request)) return response.writeHead(502, { 'content-type': 'text/html' }).end('Bad gateway');
    const { host: _, ...headers } = request.headers;
    const options = { method: request.method, path: request.url.slice(path.length), headers, agent: false };
    const passed = httpRequest(apiUrl(request), options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    response.on('close', () => passed.destroy());
    request.pipe(passed.on('error', () => response.destroy()));
  });
  afterAll(() => {
    server.close().closeAllConnections();
    expect(strays).toEqual([]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `https://127.0.0.1:${server.address().port}${path}`;
}
