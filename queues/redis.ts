import { isIP } from 'node:net';
import { type ConnectionOptions, checkServerIdentity } from 'node:tls';
import { Cluster, type ClusterOptions, Redis, type RedisOptions } from 'ioredis';
import { describeError } from '../src/db/database-errors.ts';
import type { HostAndPort, RedisAddress } from '../src/input/redis-url.ts';
import { GatheringRedis } from './gathering-redis.ts';

export type Connection = Redis | Cluster;

/** What REDIS_URL turned out to lead to. */
export interface FoundRedis {
  address: RedisAddress;
  kind: 'server' | 'cluster' | 'sentinel';
  version: string | undefined;
  /** A cluster's nodes, through which it is found again when the node in the URL has died. */
  nodes: HostAndPort[];
}

export const COMMAND_TIMEOUT_MS = 5000;
/** For a sentinel or a node to say where the primary is. Several may be silent before one does. */
const LOOKUP_TIMEOUT_MS = 2000;
/** Said by a server that isn't the primary, or not yet. A new connection goes to where the address leads now. */
const NOT_THE_PRIMARY = /READONLY|MASTERDOWN|LOADING/;

export const retryGapMs = (tries: number): number => Math.min(tries * 250, 1000);

/** Nodes announce names of their own or bare addresses, and their certificate may be for that or for the URL's host. */
function tlsTo(host: string, { hosts }: RedisAddress): ConnectionOptions {
  const given = hosts[0].host;
  return {
    servername: [host, given].find((name) => !isIP(name)),
    checkServerIdentity: (_, certificate) =>
      checkServerIdentity(given, certificate) && checkServerIdentity(host, certificate),
  };
}

function splitNodeKey(key: string): HostAndPort {
  const colon = key.lastIndexOf(':');
  return { host: key.slice(0, colon), port: Number(key.slice(colon + 1)) };
}

function commonOptions({ username, password, family }: RedisAddress) {
  // The ready check needs INFO, which an ACL may deny.
  return {
    username,
    password,
    family,
    connectTimeout: COMMAND_TIMEOUT_MS,
    keepAlive: 5000,
    enableReadyCheck: false,
  };
}

/** For a connection to one server: the one in the URL, or the primary that its sentinels name. */
export function serverOptions(address: RedisAddress) {
  const { hosts, sentinel, tls, db } = address;
  const options = { ...commonOptions(address), db, retryStrategy: retryGapMs };
  if (!sentinel) return { ...options, ...hosts[0], tls: tls ? tlsTo(hosts[0].host, address) : undefined };
  return {
    ...options,
    sentinels: hosts,
    name: sentinel.name,
    sentinelUsername: sentinel.username,
    sentinelPassword: sentinel.password,
    sentinelCommandTimeout: LOOKUP_TIMEOUT_MS,
    sentinelRetryStrategy: retryGapMs,
    ...(tls && {
      tls: {},
      sentinelTLS: {},
      enableTLSForSentinelMode: true,
      // What this returns is given to tls.connect.
      natMap(key: string) {
        const primary = splitNodeKey(key);
        return { ...primary, ...tlsTo(primary.host, address) };
      },
    }),
  } satisfies RedisOptions;
}

function connectToCluster({ address, nodes }: FoundRedis, options: Patience, more: ClusterOptions): Cluster {
  const withTls = (node: HostAndPort) => (address.tls ? { ...node, tls: tlsTo(node.host, address) } : node);
  return new Cluster([...address.hosts, ...nodes].map(withTls), {
    redisOptions: { ...commonOptions(address), ...options },
    natMap: (key) => withTls(splitNodeKey(key)),
    // Each connection resolves the name itself, and so tries all its addresses.
    dnsLookup: (name, done) => done(null, name),
    clusterRetryStrategy: retryGapMs,
    slotsRefreshTimeout: LOOKUP_TIMEOUT_MS,
    // A cluster that is down then says so itself.
    enableReadyCheck: false,
    ...more,
  });
}

type Patience = Pick<RedisOptions, 'maxRetriesPerRequest' | 'commandTimeout' | 'socketTimeout'>;

/** For adding jobs. While Redis is away its commands fail at once, and nothing piles up in memory. */
export function connectFailingFast(found: FoundRedis): Connection {
  const patience = {
    maxRetriesPerRequest: 0,
    commandTimeout: COMMAND_TIMEOUT_MS,
    socketTimeout: COMMAND_TIMEOUT_MS,
  };
  // The usual 16 tries at a cluster that is down can outlast the timeout, which would then hide the cause.
  if (found.kind === 'cluster')
    return connectToCluster(found, patience, { enableOfflineQueue: false, maxRedirections: 4 });
  return new Redis({
    ...serverOptions(found.address),
    ...patience,
    enableOfflineQueue: false,
    reconnectOnError: ({ message }) => NOT_THE_PRIMARY.test(message),
  });
}

/** For taking jobs. Its commands wait for Redis to come back, on a new socket if the old one went silent. */
export function connectPatiently(found: FoundRedis): Connection {
  // Longer than a worker ever blocks on an empty queue, which is 10 s.
  const patience = { maxRetriesPerRequest: null, socketTimeout: 15_000 };
  const sendAgain = 2;
  const connection: Connection =
    found.kind === 'cluster'
      ? connectToCluster(found, patience, { retryDelayOnFailover: 500, retryDelayOnClusterDown: 500 })
      : new GatheringRedis({
          ...serverOptions(found.address),
          ...patience,
          reconnectOnError: ({ message }) => NOT_THE_PRIMARY.test(message) && sendAgain,
        });
  connection.on('error', () => {});
  return connection;
}

/** ioredis has several ways to say so, each of which names an option of its own. */
const CONNECTION_LOST = /Connection is closed|max retries per request|enableOfflineQueue/;

/** One line. Redis quotes the arguments of a command that it doesn't know, and those of AUTH are secret. */
export function causeOf(error: unknown): string {
  const cause = error instanceof Error && 'lastNodeError' in error ? (error.lastNodeError ?? error) : error;
  const line = describeError(cause).message.replace(/(, with args beginning| script: |\n).*/s, '');
  const [, inCluster] = /^Too many Cluster redirections.*?Error: (.*)/.exec(line) ?? [];
  // The other nodes keep pointing at it.
  if (inCluster && (inCluster.startsWith('MOVED') || CONNECTION_LOST.test(inCluster)))
    return "The cluster's node that holds the jobs is down, or can't be reached.";
  if (line.startsWith('All sentinels are unreachable')) return 'No sentinel names a primary.';
  return CONNECTION_LOST.test(line) ? 'The connection to Redis was closed.' : (inCluster ?? line);
}
