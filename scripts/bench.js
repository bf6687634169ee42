import { join } from 'node:path';
import { CHECKOUT, ensurePackages } from './ensure-packages.js';
import { ensurePrograms, servers } from './ensure-programs.js';
import { continueUnderNode24 } from './node-24.js';
import { reportSetUpErrors } from './set-up-error.js';

await reportSetUpErrors(async () => {
  ensurePackages({ devTools: false });
  // A run breaks its servers, so no setting can name ones that are running already.
  await ensurePrograms(servers('', '').map(({ urlSetting: _, ...program }) => program));
  await continueUnderNode24([join(CHECKOUT, 'bench/main.ts'), ...process.argv.slice(2)]);
});
