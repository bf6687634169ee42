import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { FEWER_COLLECTIONS } from './test/support/spare-cpu.ts';

/** Long files, the longest first. Started last, they would leave the cores idle at the end of the run. */
const FIRST = [
  /browser/,
  /auto-resume|infrastructure\/(redis|upgrade)|outages\/(chaos|processes|postgres|redis)|story|run-dev|api\/limits|outbox|portal\/access|route-table|model\/states|(branding|any-sender|credentials)\.test/,
  /deliveries\/|infrastructure\/|plans\/|outages\/|slow-database|costly-publishing|retention|held-requests|encryption/,
];

class LongFilesFirst extends BaseSequencer {
  override async sort(files) {
    const rank = ({ moduleId }) =>
      [...FIRST, /./].findIndex((names) => names.test(moduleId.split('/test/').at(-1)));
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    testTimeout: 150_000,
    hookTimeout: 150_000,
    // Most looks are calls to the API, and take their CPU from what the test waits for.
    expect: { poll: { timeout: 30_000, interval: 200 } },
    // More files than a small machine has cores, because most tests wait on servers.
    maxWorkers: 5,
    sequence: { sequencer: LongFilesFirst },
    // Files share their imports, which are a tenth of the run. The product's state is in processes of its own.
    isolate: false,
    // Node runs the files as it runs the product, from its compile cache. There is no `vi.mock`.
    experimental: { viteModuleRunner: false, nodeLoader: false },
    execArgv: FEWER_COLLECTIONS,
    unstubEnvs: true,
  },
});
