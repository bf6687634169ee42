import { notFound } from '../../../src/errors/refusal.ts';
import { createApiKey, newApiKey, revokeApiKey } from '../../../src/organizations/api-keys.ts';
import { requireOrganization } from '../../../src/organizations/find-organizations.ts';
import { ApiKey, SCOPES, type Scope } from '../../../src/organizations/organization-entities.ts';
import { type Choice, choice, input, someOf, tiles } from '../forms/controls.ts';
import { asBody } from '../forms/form.ts';
import { formPage } from '../forms/form-page.ts';
import type { Page, Visit } from '../page.ts';
import { html } from '../ui/html.ts';

const SCOPE_HINTS: Record<Scope, string> = {
  'events:write': 'Publish and erase events.',
  'webhooks:read': 'Read endpoints, events and the delivery log.',
  'webhooks:write': 'Change endpoints and sources, replay and recover.',
  'org.permission.outbound_webhook': 'Use the Kustomer-compatible API.',
};

const ENVIRONMENT_CHOICES: Choice[] = [
  ['test', 'Test', 'For building and trying.'],
  ['live', 'Live', 'For real events.'],
];

const FIELDS = [
  input({ name: 'name', label: 'Name', optional: true }),
  tiles({ name: 'environment', label: 'Mode' }, ENVIRONMENT_CHOICES),
  someOf({ name: 'scopes', label: 'Scopes' }, (form) =>
    SCOPES.map((scope) => choice(form, 'checkbox', 'scopes', [scope, scope, SCOPE_HINTS[scope]])),
  ),
];

const shared = { section: 'Organizations', needs: [] };

export const keyPages: Page<Visit>[] = [
  formPage({ ...shared, path: '/organizations/:uuid/new-key' }, async ({ context, params, base }) => {
    const { id, name } = await requireOrganization(context.db, params.uuid);
    const href = `${base}/organizations/${id}`;
    return {
      title: 'Create an API key',
      up: [name, href],
      fields: FIELDS,
      start: { environment: 'test' },
      submit: 'Create key',
      async save(values) {
        const { key } = await createApiKey(context, id, asBody(newApiKey, values).body);
        const secret = { label: 'the key', value: key, advice: "Copy it now. It can't be shown again." };
        return { to: href, flash: { text: 'Key created', secret } };
      },
    };
  }),
  formPage(
    { ...shared, path: '/organizations/:uuid/keys/:keyId/revoke' },
    async ({ context, params, base }) => {
      const { id, name } = await requireOrganization(context.db, params.uuid);
      const key = await context.db.em.findOne(ApiKey, params.keyId);
      if (!key) throw notFound('API key');
      return {
        title: 'Revoke this key?',
        up: [name, `${base}/organizations/${id}`],
        fields: html`<p><code>${key.hint}</code> stops working within a second, and so do the portal sessions that it opened.</p>`,
        submit: 'Revoke key',
        look: 'danger',
        async save() {
          await revokeApiKey(context, id, key.id);
          context.directory.forget();
          return 'The key is revoked.';
        },
      };
    },
  ),
];
