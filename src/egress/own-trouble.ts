import { isIPv6 } from 'node:net';

/** A fault on our side of the wire, for which no receiver may be blamed. */
export class OwnTrouble extends Error {}

const OUT_OF_RESOURCES = new Set(['EMFILE', 'ENFILE', 'ENOBUFS', 'ENOMEM', 'EAGAIN', 'EADDRINUSE']);

export function isOwnTrouble(error: unknown): boolean {
  if (error instanceof OwnTrouble) return true;
  const { code = '', address = '' } = error as { code?: string; address?: string };
  // For IPv4 this means that the ephemeral ports have run out. A host without IPv6 gives it for every
  // IPv6 address for ever, and then the delivery must fail where its owner can read why.
  if (code === 'EADDRNOTAVAIL') return !isIPv6(address);
  return OUT_OF_RESOURCES.has(code);
}
