import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { digestAsLogged, inspect } from './inspect-request.ts';
import type { Arrival, Endpoint, Ledger } from './ledger.ts';
import type { Random } from './rig/random.ts';
import { API_KEY } from './secrets.ts';
import { FORMATS } from './signatures.ts';
import type { TokenServer } from './token-server.ts';

/** Every endpoint's server, told apart by the path. It notes each request in the ledger. */
export class Receiver {
  readonly #ledger: Ledger;
  readonly #random: Random;
  readonly #tokens: TokenServer;
  readonly #hanging = new Map<ServerResponse, Arrival>();
  #revived = false;
  readonly #server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => this.#receive(request, Buffer.concat(chunks), response));
  });

  constructor(ledger: Ledger, tokens: TokenServer, random: Random) {
    this.#tokens = tokens;
    this.#ledger = ledger;
    this.#random = random;
  }

  async listen(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** The dead and the hanging come back, so that what they missed can be checked too. */
  revive(): void {
    this.#revived = true;
    for (const [response, arrival] of this.#hanging) {
      arrival.status = 504;
      response.writeHead(504).end();
    }
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  #receive({ url = '', headers, rawHeaders }: IncomingMessage, body: Buffer, response: ServerResponse): void {
    const endpointId = String(url.slice(1).split('?')[0]);
    const endpoint = this.#ledger.endpoints.find(({ id }) => id === endpointId);
    const eventId = String(headers[FORMATS[endpoint?.sender ?? 'custas'].id]);
    const event = this.#ledger.events.get(eventId);
    const at = performance.now();
    const grant = this.#tokens.grants.get(headers.authorization ?? '');
    const received = { url, headers, rawHeaders, body, tokenOwner: grant?.clientId };
    const status = this.#decide(endpoint, eventId, grant?.clientId === endpointId && at < grant.goodUntil);
    const { signedWith, flaw } =
      endpoint && event ? inspect(received, endpoint, event) : { signedWith: -1, flaw: undefined };
    const arrival: Arrival = {
      // The ledger's own strings, so that the request's can be freed.
      endpointId: endpoint?.id ?? endpointId,
      eventId: event?.id ?? eventId,
      at,
      endedAt: Infinity,
      status,
      signedWith,
      flaw,
      digest: digestAsLogged(received),
    };
    this.#ledger.arrivals.push(arrival);

    const end = (): void => {
      arrival.endedAt = Math.min(arrival.endedAt, performance.now());
      this.#hanging.delete(response);
    };
    response.on('close', end);
    if (status === null) return void this.#hanging.set(response, arrival);
    // Every answer takes a moment, so that faults find attempts in flight and an overlap would show.
    const afterMs =
      endpoint?.behaviour === 'slow' ? this.#random.between(100, 700) : this.#random.between(1, 10);
    setTimeout(() => {
      end();
      // A refusal quotes the credentials, which the log must mask.
      const quoted = status === 200 ? '' : [headers.authorization, headers[API_KEY.name]].join(' ');
      response.writeHead(status).end(quoted);
    }, afterMs);
  }

  #decide(endpoint: Endpoint | undefined, eventId: string, hasGoodToken: boolean): number | null {
    if (!endpoint) return 200;
    const { behaviour, oauth } = endpoint;
    if (oauth && !hasGoodToken) return 401;
    if (behaviour === 'hanging' && !this.#revived) return null;
    if (behaviour === 'dead' && !this.#revived) return 502;
    if (behaviour !== 'flaky') return 200;
    // One event in a hundred is refused every time, with a new token too, and so gets abandoned.
    if (eventId.endsWith('13')) return oauth ? 401 : 500;
    return this.#random.fraction() < 0.1 ? 500 : 200;
  }
}
