import { connect, isIPv6, type Socket } from 'node:net';
import type { Deadline } from './deadline.ts';
import { isOwnTrouble } from './own-trouble.ts';

/** Starts to connect. Destroying `socket` gives up, and `ready` need not settle after that. */
export type Dial = (address: string, port: number) => { socket: Socket; ready: Promise<void> };

/** RFC 8305's delay between connection attempts. */
const STAGGER_MS = 250;
/** Bounds the sockets that one attempt can hold. */
const MAX_ADDRESSES = 8;

export const dialDirectly: Dial = (address, port) => {
  const socket = connect({ host: address, port, noDelay: true });
  return {
    socket,
    ready: new Promise((resolve, reject) => socket.on('connect', resolve).on('error', reject)),
  };
};

/**
 * Connects to whichever address answers first. Earlier tries go on while later ones start: Node's
 * `autoSelectFamily` drops them, and so never reaches a distant receiver whose other address is dead.
 */
export function raceConnections(
  addresses: readonly string[],
  port: number,
  dial: Dial,
  deadline: Deadline,
): Promise<{ socket: Socket; address: string }> {
  return new Promise((resolve, reject) => {
    const waiting = alternateFamilies(addresses).slice(0, MAX_ADDRESSES);
    const dialling = new Set<Socket>();
    let firstError: unknown;
    let timer: NodeJS.Timeout | undefined;

    const stop = (): void => {
      clearTimeout(timer);
      for (const socket of dialling) socket.destroy();
      dialling.clear();
    };
    const fail = (error: unknown): void => {
      stop();
      reject(error);
    };
    const dialNext = (): void => {
      clearTimeout(timer);
      const address = waiting.shift();
      if (address === undefined) {
        if (dialling.size === 0) fail(firstError);
        return;
      }
      const { socket, ready } = dial(address, port);
      dialling.add(socket);
      timer = setTimeout(dialNext, STAGGER_MS);
      ready.then(
        () => {
          if (!dialling.delete(socket)) return;
          stop();
          resolve({ socket, address });
        },
        (error) => {
          if (!dialling.delete(socket)) return;
          socket.destroy();
          firstError ??= error;
          if (isOwnTrouble(error)) fail(error);
          else dialNext();
        },
      );
    };

    dialNext();
    deadline.onPassed(fail);
  });
}

/** IPv4 leads, because receivers' allow-lists and senders' routes more often lack IPv6. */
function alternateFamilies(addresses: readonly string[]): string[] {
  const v4 = addresses.filter((address) => !isIPv6(address));
  const v6 = addresses.filter((address) => isIPv6(address));
  return addresses.flatMap((_, index) => [v4[index] ?? [], v6[index] ?? []].flat());
}
