import { z } from 'zod';
import { Refusal } from '../../src/errors/refusal.ts';
import { text } from '../../src/input/text.ts';
import { hashKey } from '../../src/organizations/api-keys.ts';
import { issueLink, PORTAL_SCOPES } from '../../src/portal/grants.ts';
import { publicUrl } from '../../src/settings/read-settings.ts';
import { defineRoute, type Route } from '../route.ts';

export const portalLinkRoutes: Route[] = [
  defineRoute({
    name: 'createPortalLink',
    summary: "Make a link that opens a tenant's portal, once",
    method: 'POST',
    path: '/v1/portal-links',
    access: 'webhooks:read',
    otherScope: 'webhooks:write',
    body: z.strictObject({
      readOnly: z.boolean().optional().describe('The session can change nothing.'),
      user: text(256)
        .trim()
        .nullish()
        .describe('Who will use it. The audit log shows all that the session does under this name.'),
    }),
    status: 201,
    response: z.object({
      url: z.string().describe('Works once, within 15 minutes.'),
      expiresAt: z.date(),
      scopes: z.array(z.enum(PORTAL_SCOPES)).describe('Never more than the key that asked has.'),
    }),
    async handle({ services: { settings }, context, caller, tenant, body }) {
      const wanted = body.readOnly ? (['webhooks:read'] as const) : PORTAL_SCOPES;
      const scopes = wanted.filter((scope) => caller.kind !== 'key' || caller.scopes.includes(scope));
      if (scopes.length === 0) throw new Refusal('missing_scope', 'This key lacks the scope webhooks:read.');
      const issuer =
        caller.kind === 'key' ? { keyHash: hashKey(caller.token) } : { adminToken: caller.token };
      const { token, expiresAt } = await issueLink(context, { user: body.user || null, scopes, issuer });
      // A browser sends a fragment to nobody, so the token reaches no access log and no referrer.
      return { url: `${publicUrl(settings)}/portal/${tenant.id}/enter#${token}`, expiresAt, scopes };
    },
  }),
];
