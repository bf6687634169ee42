import { join } from 'node:path';
import { CHECKOUT, ensurePackages } from './ensure-packages.js';
import { ensurePrograms, servers, tool } from './ensure-programs.js';
import { ensurePromtool } from './ensure-promtool.js';
import { findBrowser } from './find-program.js';
import { continueUnderNode24 } from './node-24.js';
import { reportSetUpErrors } from './set-up-error.js';

await reportSetUpErrors(async () => {
  ensurePackages({ devTools: true });
  await ensurePrograms([
    ...servers('TEST_DATABASE_URL', 'TEST_REDIS_URL'),
    tool('php', 'php-cli'),
    tool('python3'),
    tool('openssl'),
    tool('curl'),
    tool('tinyproxy', 'tinyproxy-bin'),
    tool('pg_dump', 'postgresql-client', 'postgresql@17'),
    { name: 'Chromium', apt: 'chromium', brew: 'google-chrome', find: findBrowser },
  ]);
  await ensurePromtool();
  await continueUnderNode24([
    join(CHECKOUT, 'node_modules/vitest/vitest.mjs'),
    'run',
    ...process.argv.slice(2),
  ]);
});
