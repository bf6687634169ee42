import { HonoAdapter } from '@bull-board/hono';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { basicAuth } from 'hono/basic-auth';
import { attachBoard } from '../queues/board.ts';
import type { Queues } from '../queues/queues.ts';
import { publicUrl } from '../src/settings/read-settings.ts';
import type { Settings } from '../src/settings/settings-schema.ts';
import { isOneOf } from './authenticate.ts';
import { refuseOtherOrigins } from './same-origin.ts';

export const BULL_BOARD_PATH = '/admin/queues';

export function bullBoard(queues: Queues, settings: Settings): Hono {
  const adapter = new HonoAdapter(serveStatic).setBasePath(BULL_BOARD_PATH);
  attachBoard(queues, adapter);
  return new Hono()
    .use(
      basicAuth({
        realm: 'Hookwright: the admin token is the password',
        verifyUser: (_name, password) => isOneOf(password, settings.ADMIN_TOKEN),
        invalidUserMessage: {
          error: { code: 'unauthorized', message: 'Give the admin token as the password.' },
        },
      }),
      refuseOtherOrigins(publicUrl(settings)),
      async (c, next) => {
        await next();
        c.header('x-frame-options', 'DENY');
      },
    )
    .route('/', adapter.registerPlugin());
}
