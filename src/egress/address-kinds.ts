import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { Address } from '../input/private-targets.ts';

export type AddressKind =
  | 'public'
  | 'cloud metadata'
  | 'loopback'
  | 'private'
  | 'link-local'
  | 'carrier-grade NAT'
  | 'multicast'
  | 'reserved';

function rangesOf(texts: string[]): { has(address: Address): boolean } {
  const ranges = texts.map((text) => ipaddr.parseCIDR(text));
  return {
    has: (address) => ranges.some((range) => range[0].kind() === address.kind() && address.match(range)),
  };
}

/** Services that hand a machine's credentials to whoever asks from it. */
const METADATA = rangesOf([
  '169.254.169.0/24', // most clouds, at .254, with their DNS and time services beside it
  '169.254.170.0/24', // AWS: ECS task roles at .2, EKS pod identity at .23
  '169.254.0.23/32', // Tencent
  '169.254.42.42/32', // Scaleway
  '100.100.100.200/32', // Alibaba
  '100.96.0.96/32', // Volcengine
  '168.63.129.16/32', // Azure's WireServer, in public space
  '192.0.0.192/32', // Oracle Classic
  'fd00:ec2::/32', // AWS
  'fd20:ce::254/128', // Google
  'fd00:c1::a9fe:a9fe/128', // Oracle
  'fd00:42::42/128', // Scaleway
  'fd00:100::100:200/128', // Alibaba
  'fd00:a9fe:a9fe::1/128', // Akamai
  'fe80::a9fe:a9fe/128', // OpenStack
]);

/** In public space, but routed only inside a cloud: IBM's infrastructure services, and its service endpoints. */
const CLOUD_PRIVATE = rangesOf(['161.26.0.0/16', '166.8.0.0/14']);
/** The 6bone's, which was given back. */
const RETIRED = rangesOf(['3ffe::/16']);

const GLOBAL_UNICAST = ipaddr.parseCIDR('2000::/3');
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');
const IPV4_COMPATIBLE = ipaddr.parseCIDR('::/96');

/** By the names of ipaddr.js. A range that it learns later is `reserved` here, and so refused. */
const KINDS: Record<string, AddressKind> = {
  unicast: 'public',
  loopback: 'loopback',
  private: 'private',
  uniqueLocal: 'private',
  deprecatedSiteLocal: 'private',
  linkLocal: 'link-local',
  carrierGradeNat: 'carrier-grade NAT',
  multicast: 'multicast',
};

export function kindOf(address: Address): AddressKind {
  if (METADATA.has(address)) return 'cloud metadata';
  if (CLOUD_PRIVATE.has(address)) return 'private';
  const kind = RETIRED.has(address) ? 'reserved' : (KINDS[address.range()] ?? 'reserved');
  if (address instanceof ipaddr.IPv4 || kind === 'loopback') return kind;

  const wrapped = wrappedIn(address);
  const wrappedKind = wrapped ? kindOf(wrapped) : 'public';
  if (wrappedKind !== 'public') return wrappedKind;
  // On an IPv6-only network, DNS64 gives every IPv4 receiver an address in this prefix.
  if (address.match(NAT64)) return 'public';
  return kind === 'public' && !address.match(GLOBAL_UNICAST) ? 'reserved' : kind;
}

/** For a host of the operator's own, by its spelling alone. An IPv6 address may have a URL's brackets. */
export function isLoopback(host: string): boolean {
  const bare = host.toLowerCase().replace(/^\[(.*)\]$/, '$1');
  return isIP(bare) ? ipaddr.process(bare).range() === 'loopback' : bare === 'localhost';
}

/** The IPv4 address to which a gateway or tunnel would pass packets for this one. */
function wrappedIn(address: ipaddr.IPv6): ipaddr.IPv4 | undefined {
  const bytes = address.toByteArray();
  const range = address.range();
  if (range === '6to4') return new ipaddr.IPv4(bytes.slice(2, 6));
  if (range === 'teredo') return new ipaddr.IPv4(bytes.slice(12).map((byte) => byte ^ 0xff));

  const isatap = address.parts[5] === 0x5efe && (address.parts[4] === 0 || address.parts[4] === 0x200);
  const atEnd = ['ipv4Mapped', 'rfc6145', 'rfc6052'].includes(range) || address.match(IPV4_COMPATIBLE);
  return isatap || atEnd ? new ipaddr.IPv4(bytes.slice(12)) : undefined;
}
