import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';

export function readKept(file: string): string | undefined {
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}

/** Writes a file for its owner's eyes only, whole or not at all. */
export function keep(file: string, value: string): string {
  writeFileSync(`${file}.new`, `${value}\n`, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
  return value;
}

/** 32 random bytes, made on the first call and the same ever after. */
export function keptSecret(file: string, encoding: 'hex' | 'base64' = 'hex'): string {
  return readKept(file) ?? keep(file, randomBytes(32).toString(encoding));
}
