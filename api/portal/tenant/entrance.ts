import type { Context, Hono } from 'hono';
import { presentGrant } from '../../../src/portal/grants.ts';
import type { ApiEnv } from '../../mount-route.ts';
import { input } from '../forms/controls.ts';
import { Form, readForm } from '../forms/form.ts';
import type { PortalServices } from '../page.ts';
import { takePlace } from '../return-place.ts';
import { baseOf, findSession, rootOf, startSession } from '../session-cookie.ts';
import { plainPage } from '../ui/document.ts';
import { type Content, html } from '../ui/html.ts';

const PATH = '/portal/:tenantId/enter';

/** The same for a tenant that doesn't exist, so that nobody can tell which do. */
export function turnAway(
  c: Context,
  { settings }: PortalServices,
  title: string,
  unsent?: Content,
): Response | Promise<Response> {
  const advice = html`<p id="turned-away">Go back to the product that sent you here, and open its webhook settings again.
    Each link works once, for a few minutes. ${unsent && 'Do that in another tab, and then try again here.'}</p>${unsent}`;
  return c.html(plainPage(rootOf(settings), title, advice), 401);
}

/** A GET spends nothing, so a mail scanner or a prefetch leaves the link whole. The page posts it. */
export function mountEntrance(app: Hono<ApiEnv>, services: PortalServices): void {
  const { db, directory, settings } = services;
  app.get(PATH, (c) => {
    const field = input({
      name: 'link',
      label: 'Your link',
      hint: "JavaScript is off, so copy this page's whole address and paste it here.",
    }).show(new Form('', false));
    const form = html`<form id="enter" method="post" class="stack unscripted" autocomplete="off">
      ${field}<button class="button primary">Open the portal</button></form>`;
    return c.html(plainPage(rootOf(settings), 'Opening your webhooks…', form));
  });

  app.post(PATH, async (c) => {
    const token = (await readForm(c)).text('link')?.split('#').at(-1) ?? '';
    const tenant = await directory.tenantById(c.req.param('tenantId'));
    const link =
      tenant &&
      (await presentGrant(db, settings.ADMIN_TOKEN, { kind: 'link', token, tenantKey: tenant.key }));
    if (link) await startSession(c, services, tenant, link);
    // Whoever follows their link a second time still has the session that it made.
    else if (!tenant || !(await findSession(c, services, tenant)))
      return turnAway(c, services, 'This link has been used, or has expired');
    return c.redirect(takePlace(c, baseOf(settings, tenant)), 303);
  });
}
