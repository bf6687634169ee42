import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { buffer } from 'node:stream/consumers';

/**
 * A receiver on loopback that keeps every request. Set `answer` to a status, or to a function
 * `(request, response)` that returns a status, perhaps later, or writes the response itself.
 */
export async function startReceiver({ answer = 200, tls } = {}) {
  const receiver = {
    answer,
    requests: [],
    inFlight: 0,
    mostInFlight: 0,
    url: '',
    eventIds: () => receiver.requests.map((request) => request.json.id),
    close: () => server.close().closeAllConnections(),
  };
  const listener = async (incoming, response) => {
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const request = {
      at: Date.now(),
      path: incoming.url,
      headers: incoming.headers,
      body,
      text: body.toString(),
      status: undefined,
      get json() {
        return JSON.parse(this.text);
      },
    };
    receiver.requests.push(request);
    receiver.mostInFlight = Math.max(receiver.mostInFlight, ++receiver.inFlight);
    const status =
      typeof receiver.answer === 'function' ? await receiver.answer(request, response) : receiver.answer;
    receiver.inFlight -= 1;
    if (typeof status !== 'number') return;
    request.status = status;
    response.writeHead(status).end();
  };
  const server = tls ? createHttpsServer(tls, listener) : createHttpServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  receiver.url = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}/hook`;
  return receiver;
}

/** An answer that never comes. */
export const hang = () => new Promise(() => {});
