import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Random } from './rig/random.ts';
import { newSecret } from './secrets.ts';

const LIFE_SECONDS = 5;

interface Grant {
  clientId: string;
  /** By `performance.now()`. */
  goodUntil: number;
}

/** Issues short-lived tokens by the client credentials grant. Every other one is revoked long before its end. */
export class TokenServer {
  readonly #random: Random;
  readonly #clientSecrets = new Map<string, string>();
  /** By the `authorization` header that carries the token. */
  readonly grants = new Map<string, Grant>();
  readonly #server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const basic = Buffer.from(
      request.headers.authorization?.replace('Basic ', '') ?? '',
      'base64',
    ).toString();
    const [clientId = '', secret = ''] = basic.split(':').map(decodeURIComponent);
    const isKnown = this.#clientSecrets.get(clientId) === secret;
    response
      .writeHead(isKnown ? 200 : 401, { 'content-type': 'application/json' })
      .end(JSON.stringify(isKnown ? this.#issue(clientId) : { error: 'invalid_client' }));
  });

  constructor(random: Random) {
    this.#random = random;
  }

  async listen(): Promise<void> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
  }

  /** Returns an endpoint's `oauth2`. */
  register(clientId: string): object {
    const clientSecret = newSecret();
    this.#clientSecrets.set(clientId, clientSecret);
    const { port } = this.#server.address() as AddressInfo;
    return { tokenUrl: `http://127.0.0.1:${port}/token`, clientId, clientSecret };
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  #issue(clientId: string): object {
    const token = newSecret();
    const goodForMs = this.#random.fraction() < 0.5 ? this.#random.between(1000, 2500) : LIFE_SECONDS * 1000;
    this.grants.set(`Bearer ${token}`, { clientId, goodUntil: performance.now() + goodForMs });
    return { access_token: token, token_type: 'Bearer', expires_in: LIFE_SECONDS };
  }
}
