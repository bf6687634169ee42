import { join } from 'node:path';
import { ensurePrograms, PGBOUNCER, servers } from '../bin/set-up/ensure-programs.js';
import { continueUnderNode24 } from '../bin/set-up/node-24.js';
import { reportSetUpErrors } from '../bin/set-up/set-up-error.js';
import { CHECKOUT, ensurePackages } from './ensure-packages.js';

await reportSetUpErrors(async () => {
  ensurePackages({ devTools: false });
  // A run breaks its servers, so no setting can name ones that are running already.
  await ensurePrograms([...servers(), PGBOUNCER]);
  await continueUnderNode24([join(CHECKOUT, 'bench/main.ts'), ...process.argv.slice(2)]);
});
