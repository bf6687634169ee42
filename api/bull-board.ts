import { HonoAdapter } from '@bull-board/hono';
import { type ServeStaticOptions, serveStatic } from '@hono/node-server/serve-static';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { routePath } from 'hono/route';
import { auth } from 'hono/utils/basic-auth';
import { attachBoard } from '../queues/board.ts';
import type { Queues } from '../queues/queues.ts';
import { audit } from '../src/audit/audit.ts';
import { given } from '../src/audit/changes.ts';
import type { Actor, Services } from '../src/context/context.ts';
import { actorOf } from '../src/portal/grants.ts';
import { publicUrl } from '../src/settings/read-settings.ts';
import { isOneOf } from './authenticate.ts';
import { findSession, rootOf } from './portal/session-cookie.ts';
import { withQuery } from './portal/ui/html.ts';
import { refuseOtherOrigins } from './same-origin.ts';

export const BULL_BOARD_PATH = '/admin/queues';
/** The operator's cookie is for `/operator` alone. Here a browser gets it for the board too, after any sign-in. */
export const BULL_BOARD_DOOR = '/operator/board';

/** Its page would wait for these fonts, and tell Google of each visit. */
const FONTS_LINK = /<link href="https:\/\/fonts\.googleapis\.com[^>]*>/;

function turnAway(c: Context, root: string): Response {
  const { pathname, search } = new URL(c.req.url);
  if (c.req.method === 'GET' && c.req.header('accept')?.includes('text/html'))
    return c.redirect(withQuery(root + BULL_BOARD_DOOR, { place: root + pathname + search }), 303);
  // A browser would ask for the password, and go on sending it after a sign-out.
  if (!c.req.header('user-agent')?.startsWith('Mozilla/'))
    c.header('www-authenticate', 'Basic realm="Hookwright: the admin token is the password"');
  const message = "Sign in to the operator's pages, or give the admin token as the password.";
  return c.json({ error: { code: 'unauthorized', message } }, 401);
}

async function whoAsks(c: Context, services: Services): Promise<Actor | undefined> {
  if (isOneOf(auth(c.req.raw)?.password ?? '', services.settings.ADMIN_TOKEN))
    return { kind: 'admin', id: null, name: null };
  const session = await findSession(c, services, null);
  return session && actorOf(session);
}

/** The change is in Redis, so its entry can only follow it. It was made even if that fails, and the answer says so. */
async function auditButton(c: Context, { db, log }: Services, actor: Actor): Promise<void> {
  const { queueName = 'all', jobId, queueStatus, schedulerId } = c.req.param();
  const button = routePath(c)
    .replace(/^.*\/api(\/queues)?|\/:\w+/g, '')
    .slice(1);
  const asked = { button, jobId, jobStatus: queueStatus, schedulerId };
  await audit({ db, actor }, 'queue.change', { id: queueName, name: queueName }, given(asked)).catch(
    (error: unknown) =>
      log.error(
        { err: error, actor, queueName, ...asked },
        'a change in Bull Board is missing from the audit log',
      ),
  );
}

/** For a browser with the operator's session, and for a program with the admin token. */
export function bullBoard(queues: Queues, services: Services): Hono {
  const { settings } = services;
  const root = rootOf(settings);
  // The adapter has one base path for its links and for finding its files, but a proxy has taken the root off.
  const serveFiles = ({ rewriteRequestPath, ...options }: ServeStaticOptions = {}): MiddlewareHandler =>
    serveStatic({
      ...options,
      rewriteRequestPath: (path, c) => rewriteRequestPath?.(root + path, c) ?? path,
    });
  const adapter = new HonoAdapter(serveFiles).setBasePath(root + BULL_BOARD_PATH);
  attachBoard(queues, adapter);
  return new Hono()
    .use(
      async (c, next) => {
        const actor = await whoAsks(c, services);
        if (!actor) return turnAway(c, root);
        await next();
        if (c.res.ok && !['GET', 'HEAD'].includes(c.req.method)) await auditButton(c, services, actor);
        return c.res;
      },
      refuseOtherOrigins(publicUrl(settings)),
      async (c, next) => {
        await next();
        c.header('x-frame-options', 'DENY');
        // Otherwise Back would show the board after a sign-out.
        if (!c.req.path.startsWith(`${BULL_BOARD_PATH}/static/`)) c.header('cache-control', 'no-store');
        if (c.res.headers.get('content-type')?.startsWith('text/html'))
          c.res = new Response((await c.res.text()).replace(FONTS_LINK, ''), c.res);
      },
    )
    .route('/', adapter.registerPlugin());
}
