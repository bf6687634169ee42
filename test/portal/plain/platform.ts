// What the tests that need neither a browser nor a worker share. access.test.ts imports them all.
import { usePlatform } from '../../support/platform.ts';

export const [NEW_TOKEN, OLD_TOKEN] = ['n'.repeat(32), 'o'.repeat(32)];
export const platform = usePlatform({ workers: 0, env: { ADMIN_TOKEN: `${NEW_TOKEN},${OLD_TOKEN}` } });
