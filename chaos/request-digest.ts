import { createHash } from 'node:crypto';

/** Stands for a whole request. The order of headers, and the case of their names, make no difference. */
export function digestOf(url: string, headers: [name: string, value: string][], body: Buffer): number {
  const lines = headers.map(([name, value]) => `${name.toLowerCase()}: ${value}`).sort();
  return createHash('sha256')
    .update(`${url}\n${lines.join('\n')}\n\n`)
    .update(body)
    .digest()
    .readUIntBE(0, 6);
}
