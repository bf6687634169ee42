import type { Context, Hono } from 'hono';
import { invalid } from '../../../src/errors/refusal.ts';
import { PORTAL_SCOPES } from '../../../src/portal/grants.ts';
import type { Settings } from '../../../src/settings/settings-schema.ts';
import { isOneOf } from '../../authenticate.ts';
import { BULL_BOARD_DOOR, BULL_BOARD_PATH } from '../../bull-board.ts';
import type { ApiEnv } from '../../mount-route.ts';
import { input } from '../forms/controls.ts';
import { readForm } from '../forms/form.ts';
import type { PortalServices } from '../page.ts';
import { placeUnder, rememberPlace, takePlace } from '../return-place.ts';
import { baseOf, extendSession, findSession, rootOf, startSession } from '../session-cookie.ts';
import { plainPage } from '../ui/document.ts';
import { type Content, html } from '../ui/html.ts';

const TOKEN = input({
  name: 'token',
  type: 'password',
  label: 'Admin token',
  hint: "The value of this server's ADMIN_TOKEN.",
});

/** A redirect would drop the form that is `unsent`. */
export function turnAway(c: Context, settings: Settings, unsent?: Content): Response | Promise<Response> {
  const signIn = `${baseOf(settings, null)}/sign-in`;
  if (!unsent) return c.redirect(signIn, 303);
  const advice = html`<p><a href="${signIn}" target="_blank">Sign in in another tab</a>, and then try again here.</p>`;
  return c.html(plainPage(rootOf(settings), 'You are signed out', [advice, unsent]), 401);
}

export function mountSignIn(app: Hono<ApiEnv>, services: PortalServices): void {
  const { settings } = services;
  const [root, base] = [rootOf(settings), baseOf(settings, null)];
  app.on(['GET', 'POST'], '/operator/sign-in', async (c) => {
    const form = await readForm(c);
    if (form.submitted) {
      const adminToken = form.text('token') ?? '';
      if (isOneOf(adminToken, settings.ADMIN_TOKEN)) {
        await startSession(c, services, null, { scopes: [...PORTAL_SCOPES], issuer: { adminToken } });
        return c.redirect(takePlace(c, base), 303);
      }
      form.refuse(invalid('token', 'That is not the admin token.'), TOKEN.fields);
    }
    const body = html`<form method="post" class="stack" ${form.refusal && 'data-refused'}>
      ${TOKEN.show(form)}<button class="button primary">Sign in</button></form>`;
    return c.html(plainPage(root, 'Sign in to Hookwright', body), form.refusal ? 401 : 200);
  });

  app.get(BULL_BOARD_DOOR, async (c) => {
    if (!(await findSession(c, services, null))) {
      rememberPlace(c, settings, base);
      return turnAway(c, settings);
    }
    extendSession(c, settings, root + BULL_BOARD_PATH);
    return c.redirect(placeUnder(root + BULL_BOARD_PATH, c.req.query('place')), 303);
  });
}
