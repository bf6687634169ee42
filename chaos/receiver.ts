import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Arrival, Behaviour, Ledger } from './ledger.ts';
import type { Random } from './rig/random.ts';

/** Every endpoint's server, told apart by the path. It notes each request in the ledger. */
export class Receiver {
  readonly #ledger: Ledger;
  readonly #random: Random;
  readonly #hanging = new Set<ServerResponse>();
  #revived = false;
  readonly #server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => this.#receive(request, Buffer.concat(chunks).toString(), response));
  });

  constructor(ledger: Ledger, random: Random) {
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
    for (const response of this.#hanging) response.writeHead(504).end();
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  #receive({ url = '', headers }: IncomingMessage, body: string, response: ServerResponse): void {
    const endpointId = url.slice(1);
    const eventId = String(headers['custas-event-id']);
    const endpoint = this.#ledger.endpoints.find(({ id }) => id === endpointId);
    const event = this.#ledger.events.get(eventId);
    const signs = ({ secret }: { secret: string }): boolean =>
      headers['custas-signature'] ===
      `v1=${createHmac('sha256', secret).update(`${headers['custas-timestamp']}.${body}`).digest('hex')}`;
    const { status, afterMs } = this.#decide(endpoint?.behaviour ?? 'healthy', eventId);
    const arrival: Arrival = {
      endpointId,
      eventId,
      at: performance.now(),
      endedAt: Infinity,
      accepted: status === 200,
      signedWith: endpoint?.secrets.findLastIndex(signs) ?? -1,
      intact:
        body.startsWith(`{"id":"${eventId}","type":"${event?.type}",`) &&
        body.endsWith(`,"tenantId":"${event?.tenantId}","data":${JSON.stringify(event?.data)}}`),
    };
    this.#ledger.arrivals.push(arrival);

    const end = (): void => {
      arrival.endedAt = Math.min(arrival.endedAt, performance.now());
      this.#hanging.delete(response);
    };
    response.on('close', end);
    if (status === undefined) return void this.#hanging.add(response);
    setTimeout(() => {
      end();
      response.writeHead(status).end();
    }, afterMs);
  }

  /** Every answer takes a moment, so that faults find attempts in flight and an overlap would show. */
  #decide(behaviour: Behaviour, eventId: string): { status?: number; afterMs?: number } {
    const afterMs = behaviour === 'slow' ? this.#random.between(100, 700) : this.#random.between(1, 10);
    if (behaviour === 'hanging' && !this.#revived) return {};
    if (behaviour === 'dead' && !this.#revived) return { status: 502, afterMs };
    // One event in a hundred is refused every time, and so gets abandoned.
    const fails = behaviour === 'flaky' && (eventId.endsWith('13') || this.#random.fraction() < 0.1);
    return { status: fails ? 500 : 200, afterMs };
  }
}
