import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { custas } from '../../src/profiles/custas.ts';
import { failed, succeeded } from './terminal.ts';

/** Checks each request as a customer's server would, prints the verdict, and emits `verified`. */
export class SampleReceiver extends EventEmitter<{ verified: [eventId: string] }> {
  /** The endpoint's secret, which is known only once this receiver's address is registered. */
  secret: string | undefined;
  readonly #brand: string;
  readonly #server = createServer(async (request, response) => {
    response.writeHead(await this.#receive(request).catch(() => 400)).end();
  });

  constructor(brand: string) {
    super();
    this.#brand = brand;
  }

  async listen(port: number): Promise<void> {
    await once(this.#server.listen(port, '127.0.0.1'), 'listening');
  }

  get address(): string {
    const { address, port } = this.#server.address() as AddressInfo;
    return `${address}:${port}`;
  }

  [Symbol.dispose](): void {
    this.#server.close().closeAllConnections();
  }

  async #receive(request: IncomingMessage): Promise<number> {
    const body = await buffer(request);
    if (this.secret === undefined) return 503;
    const verdict = custas.verify({
      body,
      header: (name) => request.headersDistinct[name]?.[0],
      secret: this.secret,
      now: Date.now() / 1000,
      brand: this.#brand,
    });
    if (!verdict.ok) {
      failed(`The sample receiver refused a request. ${verdict.reason}`);
      return 401;
    }
    const { id, type } = JSON.parse(body.toString()) as { id: string; type: string };
    succeeded(`The sample receiver got ${type} ${id}: signature verified`);
    this.emit('verified', id);
    return 204;
  }
}
