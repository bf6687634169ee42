import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    // More files than a small machine has cores, because most tests wait on servers.
    maxWorkers: 4,
    // Files share their imports, which are a tenth of the run. The product's state is in processes of its own.
    isolate: false,
    unstubEnvs: true,
  },
});
