import { spawnSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT, ensurePackages } from './ensure-packages.js';
import { findNode24 } from './node-24.js';
import { reportSetUpErrors, SetUpError } from './set-up-error.js';

await reportSetUpErrors(() => {
  ensurePackages({ devTools: true });
  process.chdir(CHECKOUT);
  rmSync('dist', { recursive: true, force: true });
  const tsc = ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.build.json'];
  if (spawnSync(findNode24() ?? 'node', tsc, { stdio: 'inherit' }).status !== 0) {
    throw new SetUpError('The build failed.');
  }
  for (const folder of ['api', 'src']) {
    cpSync(folder, join('dist', folder), { recursive: true, filter: (file) => !file.endsWith('.ts') });
  }
});
