import { readFile } from 'node:fs/promises';
import { isIP } from 'node:net';

/** The addresses of each name in a hosts file. A container may have no such file. */
export async function readHostsFile(path: string): Promise<Map<string, string[]>> {
  const text = await readFile(path, 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return '';
    throw error;
  });

  const hosts = new Map<string, string[]>();
  for (const line of text.toLowerCase().split('\n')) {
    const [address = '', ...names] = line.replace(/#.*/s, '').trim().split(/\s+/);
    // Older macOS lists `fe80::1%lo0` for localhost, which no URL can reach.
    if (!isIP(address) || address.includes('%')) continue;
    for (const written of names) {
      const name = written.replace(/\.$/, '');
      hosts.set(name, [...new Set(hosts.get(name)).add(address)]);
    }
  }
  return hosts;
}
