import { deleteOrganization } from '../../../src/erasure/delete-organization.ts';
import { invalid } from '../../../src/errors/refusal.ts';
import { count } from '../../../src/input/words.ts';
import { createOrganization, updateOrganization } from '../../../src/organizations/change-organizations.ts';
import { requireOrganization } from '../../../src/organizations/find-organizations.ts';
import { DEFAULT_PLAN, PLANS } from '../../../src/organizations/organization-entities.ts';
import { newOrganization, organizationChange } from '../../../src/organizations/organization-input.ts';
import { DEFAULT_RATE_LIMIT, type RequestKind } from '../../../src/organizations/rate-limits.ts';
import { type Choice, checkbox, input, select } from '../forms/controls.ts';
import type { Piece } from '../forms/field.ts';
import { asBody } from '../forms/form.ts';
import { formPage } from '../forms/form-page.ts';
import { ADDRESSES, NUMBER } from '../forms/kinds.ts';
import type { Page, Visit } from '../page.ts';
import { html } from '../ui/html.ts';

function rateField(kind: RequestKind, label: string): Piece {
  const hint = `From each tenant, to one API process. Blank is ${count(DEFAULT_RATE_LIMIT[kind])}.`;
  return input({ name: `rateLimit.${kind}`, label, kind: NUMBER, optional: true, hint });
}

const FIELDS = [
  input({ name: 'name', label: 'Name' }),
  input({ name: 'externalId', label: 'External ID', optional: true, hint: 'Your own ID for this customer.' }),
  select(
    { name: 'plan', label: 'Plan', hint: "On starter, it can't add endpoints." },
    PLANS.map((plan): Choice => [plan, plan]),
  ),
  input({
    name: 'alertEmails',
    label: 'Alert addresses',
    kind: ADDRESSES,
    optional: true,
    hint: 'With commas between. They hear about both tenants.',
  }),
  input({
    name: 'allowPrivateTargets',
    label: 'Private targets',
    kind: ADDRESSES,
    optional: true,
    placeholder: '10.0.0.5:8443, 10.1.0.0/16',
    hint: 'Private addresses that this organization may send to.',
  }),
  rateField('publish', 'Publishing requests a second'),
  rateField('other', 'Other requests a second'),
];

const shared = { section: 'Organizations', needs: [] };

export const organizationFormPages: Page<Visit>[] = [
  formPage({ ...shared, path: '/new-organization' }, ({ context, base }) => ({
    title: 'Add an organization',
    up: ['Organizations', `${base}/organizations`],
    fields: FIELDS,
    start: { plan: DEFAULT_PLAN },
    submit: 'Add organization',
    async save(values) {
      const { id } = await createOrganization(context, asBody(newOrganization, values).body);
      return { to: `${base}/organizations/${id}`, flash: { text: 'The organization is added.' } };
    },
  })),
  formPage({ ...shared, path: '/organizations/:uuid/edit' }, async ({ context, params, base }) => {
    const { id, name } = await requireOrganization(context.db, params.uuid);
    return {
      title: 'Edit organization',
      up: [name, `${base}/organizations/${id}`],
      fields: [
        FIELDS,
        checkbox('suspended', 'Suspended', 'Its events are accepted, and its deliveries wait.'),
      ],
      submit: 'Save changes',
      async stored(db) {
        const { publishRate, otherRate, ...columns } = await requireOrganization(db, id);
        return { ...columns, rateLimit: { publish: publishRate, other: otherRate } };
      },
      async save(values) {
        await updateOrganization(context, id, asBody(organizationChange, values).body);
        context.directory.forget();
        return 'Your changes are saved.';
      },
    };
  }),
  formPage({ ...shared, path: '/organizations/:uuid/delete' }, async ({ context, params, base }) => {
    const { id, name } = await requireOrganization(context.db, params.uuid);
    return {
      title: 'Delete this organization?',
      up: [name, `${base}/organizations/${id}`],
      fields: [
        html`<p>The keys, endpoints and events of <b><bdi>${name}</bdi></b> go with it, test and live. This can't be undone.</p>`,
        input({ name: 'confirmation', label: 'Type delete to confirm' }),
      ],
      submit: 'Delete organization',
      look: 'danger',
      async save({ confirmation }) {
        if (String(confirmation).toLowerCase() !== 'delete')
          throw invalid('confirmation', 'Type the word delete.');
        await deleteOrganization(context, id);
        context.directory.forget();
        return { to: `${base}/organizations`, flash: { text: 'The organization is deleted.' } };
      },
    };
  }),
];
