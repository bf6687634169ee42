import type { RecordWithTtl } from 'node:dns';
import { Resolver } from 'node:dns/promises';
import { LRUCache } from 'lru-cache';
import { readHostsFile } from './hosts-file.ts';

/** Every address of a name. It rejects with an error that has a `code` of node:dns, like ENOTFOUND. */
export type Resolve = (host: string) => Promise<readonly string[]>;

const MAX_CACHE_MS = 5_000;
const HOSTS_FILE_CACHE_MS = 1_000;
/** Some name servers drop AAAA queries. Once one family has addresses, the other gets this long. */
const OTHER_FAMILY_WAIT_MS = 500;

/**
 * Looks names up in the hosts file and then through c-ares, on the event loop. `dns.lookup` would let
 * a few names that hang take all of its threads. Names are absolute: no search domain is appended.
 */
export class NameResolver {
  // c-ares shortens its first wait to 250 ms once a server has been quick, and doubles it for each
  // try. Six tries let a slow name have several seconds even then.
  readonly #dns = new Resolver({ timeout: 1_000, tries: 6, maxTimeout: 2_000 });
  readonly #answers = new LRUCache<string, readonly string[]>({ max: 20_000, ttl: MAX_CACHE_MS });
  readonly #lookups = new Map<string, Promise<readonly string[]>>();
  readonly #hostsFiles = new LRUCache<string, Map<string, string[]>>({
    max: 1,
    ttl: HOSTS_FILE_CACHE_MS,
    fetchMethod: readHostsFile,
  });
  readonly #hostsPath: string;

  constructor(options: { servers?: string[]; hostsPath?: string } = {}) {
    if (options.servers) this.#dns.setServers(options.servers);
    this.#hostsPath = options.hostsPath ?? '/etc/hosts';
  }

  readonly resolve: Resolve = async (host) => {
    const known = this.#answers.get(host) ?? this.#lookups.get(host);
    if (known) return known;
    const lookup = this.#lookUp(host).finally(() => this.#lookups.delete(host));
    this.#lookups.set(host, lookup);
    return lookup;
  };

  close(): void {
    this.#dns.cancel();
  }

  async #lookUp(host: string): Promise<readonly string[]> {
    const listed = (await this.#hostsFiles.forceFetch(this.#hostsPath)).get(host);
    if (listed) return this.#remember(host, listed, this.#hostsFiles.getRemainingTTL(this.#hostsPath));
    // RFC 6761 keeps these names for loopback, and out of DNS.
    if (/(^|\.)localhost$/.test(host)) return ['127.0.0.1'];

    const records = await this.#query(host);
    const ttlMs = Math.min(MAX_CACHE_MS, ...records.map((record) => record.ttl * 1_000));
    const addresses = records.map((record) => record.address);
    return this.#remember(host, addresses, ttlMs);
  }

  #remember(host: string, addresses: readonly string[], ttlMs: number): readonly string[] {
    // To the cache, a TTL of 0 means for ever.
    if (ttlMs >= 1) this.#answers.set(host, addresses, { ttl: Math.floor(ttlMs) });
    return addresses;
  }

  /** A family that fails or is late adds no address, so nothing is ever used that the guard didn't see. */
  async #query(host: string): Promise<RecordWithTtl[]> {
    const records: RecordWithTtl[] = [];
    const errors: NodeJS.ErrnoException[] = [];
    const waited = Promise.withResolvers<void>();
    let timer: NodeJS.Timeout | undefined;
    const queries = [this.#dns.resolve4(host, { ttl: true }), this.#dns.resolve6(host, { ttl: true })].map(
      (query) =>
        query.then(
          (found) => {
            records.push(...found);
            if (found.length > 0) timer ??= setTimeout(waited.resolve, OTHER_FAMILY_WAIT_MS);
          },
          (error) => errors.push(error),
        ),
    );
    await Promise.race([Promise.all(queries), waited.promise]);
    clearTimeout(timer);

    if (records.length > 0) return [...records];
    throw errors.find((error) => error.code !== 'ENODATA') ?? Object.assign(new Error(), { code: 'ENODATA' });
  }
}
