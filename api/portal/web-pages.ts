import { Hono, type MiddlewareHandler } from 'hono';
import { Activity } from '../../src/portal/activity.ts';
import { publicUrl } from '../../src/settings/read-settings.ts';
import { letIn } from '../let-in.ts';
import type { LoadLimits } from '../load-limits.ts';
import type { ApiEnv } from '../mount-route.ts';
import { referencePage } from '../reference/reference-page.ts';
import type { ApiServices } from '../route.ts';
import { refuseOtherOrigins } from '../same-origin.ts';
import { failureOf } from './failure.ts';
import { mountPages } from './mount-pages.ts';
import { operatorArea } from './operator/operator-area.ts';
import { mountSignIn } from './operator/sign-in.ts';
import { serveAsset } from './serve-asset.ts';
import { rootOf } from './session-cookie.ts';
import { mountEntrance } from './tenant/entrance.ts';
import { tenantArea } from './tenant/tenant-area.ts';
import { plainPage } from './ui/document.ts';
import { type Html, html } from './ui/html.ts';
import { linkButton } from './ui/parts.ts';

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  // Under no-referrer, a browser sends `Origin: null` with our own forms.
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

/** All that is meant for a browser: each tenant's portal, the operator's pages and the API reference. */
export function webPages(apiServices: ApiServices, limits: LoadLimits, openApi: () => object): Hono<ApiEnv> {
  const { settings, log, db } = apiServices;
  const services = { ...apiServices, activity: new Activity(db) };
  const root = rootOf(settings);
  const app = new Hono<ApiEnv>({ strict: false });
  const setHeaders: MiddlewareHandler<ApiEnv> = async (c, next) => {
    for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
    await next();
  };
  for (const path of ['/', '/portal/*', '/operator/*', '/docs', '/assets/*'])
    app.use(path, setHeaders, letIn(limits), refuseOtherOrigins(publicUrl(settings)));

  for (const path of ['/', '/portal']) app.get(path, (c) => c.html(welcome(root)));
  app.get('/assets/:file', serveAsset());
  let reference: string | undefined;
  app.get('/docs', async (c) => {
    reference ??= String(await referencePage(root, openApi()));
    return c.html(reference);
  });
  mountEntrance(app, services);
  mountPages(app, '/portal/:tenantId', tenantArea(services));
  mountSignIn(app, services);
  mountPages(app, '/operator', operatorArea(services));

  return app.onError((error, c) => {
    const { status, title, message } = failureOf(error, c, log);
    return c.html(plainPage(root, title, html`<p>${message}</p>`), status);
  });
}

function welcome(root: string): Html {
  const body = html`<p>To manage your own webhooks, open their settings in the product that sends them.</p>
    <div class="actions">${linkButton(`${root}/operator`, "The operator's pages", 'primary')}${linkButton(`${root}/docs`, 'API reference')}</div>`;
  return plainPage(root, 'Hookwright', body);
}
