import type { Socket } from 'node:net';
import { connect, createSecureContext, type TLSSocket } from 'node:tls';
import { LRUCache } from 'lru-cache';
import type { Deadline } from './deadline.ts';
import type { TargetUrl } from './target-url.ts';

/** A resumed session skips the certificate, so this is how long an expired one can go unnoticed. */
const SESSION_MS = 5 * 60_000;

export class TlsHandshaker {
  readonly #secureContext = createSecureContext();
  // A session holds the server's certificate and ticket, whose sizes the server chooses.
  readonly #sessions = new LRUCache<string, Buffer>({
    maxSize: 16 * 2 ** 20,
    sizeCalculation: (session) => session.length,
    ttl: SESSION_MS,
  });

  /** Verifies the server as the URL's host, whatever address the socket goes to. */
  secure(socket: Socket, target: TargetUrl, deadline: Deadline): Promise<TLSSocket> {
    return new Promise((resolve, reject) => {
      const secured = connect({
        socket,
        host: target.host,
        servername: target.hostIsAddress ? undefined : target.host,
        secureContext: this.#secureContext,
        session: this.#sessions.get(target.origin),
        ALPNProtocols: ['http/1.1'],
        // Said outright, so that NODE_TLS_REJECT_UNAUTHORIZED in the environment can't switch it off.
        rejectUnauthorized: true,
      });
      const fail = (error: Error): void => {
        this.#sessions.delete(target.origin);
        secured.destroy();
        reject(error);
      };
      secured.on('error', fail);
      secured.once('secureConnect', () => {
        secured.off('error', fail).on('error', reject);
        resolve(secured);
      });
      secured.on('session', (session) => {
        if (secured.authorized && !secured.isSessionReused()) this.#sessions.set(target.origin, session);
      });
      deadline.onPassed(fail);
    });
  }
}
