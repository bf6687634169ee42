import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findPostgresFolder } from '../../bin/set-up/find-program.js';

/** What pg_dump writes, with each `bytea` as text, so that a search finds what is in those too. */
export async function dumpPostgres(platform) {
  const program = join(findPostgresFolder(), 'pg_dump');
  const { stdout } = await promisify(execFile)(program, [platform.settings.DATABASE_URL], {
    maxBuffer: 2 ** 28,
  });
  return stdout.replace(/\\\\x([\da-f]+)/g, (_, hex) => Buffer.from(hex, 'hex').toString());
}
