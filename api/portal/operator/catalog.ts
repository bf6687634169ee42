import { retireEventType, saveEventType } from '../../../src/catalog/change-event-types.ts';
import { definitionBody, readDefinition } from '../../../src/catalog/definition.ts';
import { type EventTypeView, listAllEventTypes } from '../../../src/catalog/event-types.ts';
import { conflict, notFound } from '../../../src/errors/refusal.ts';
import { asBody } from '../form.ts';
import type { Outcome, Page, View, Visit } from '../page.ts';
import { catalogView } from '../ui/catalog-view.ts';
import { checkbox, formCard, input, textArea } from '../ui/fields.ts';
import { type Content, html } from '../ui/html.ts';
import { icon } from '../ui/icons.ts';
import { indentJson } from '../ui/json-view.ts';
import { linkButton } from '../ui/parts.ts';

async function findType({ services }: Visit, name: string): Promise<EventTypeView | undefined> {
  return (await listAllEventTypes(services.db)).find((type) => type.name === name);
}

function typeForm({ form, base }: Visit, title: string, nameField: Content): View {
  const fields = [
    nameField,
    textArea(form, { name: 'description', label: 'Description', optional: true, rows: 2 }),
    textArea(form, {
      name: 'example',
      label: 'Example data',
      optional: true,
      rows: 8,
      code: true,
      hint: 'Shown in the catalog, and sent as a test event.',
    }),
    textArea(form, {
      name: 'schema',
      label: 'JSON Schema',
      optional: true,
      rows: 8,
      code: true,
      hint: "An event whose data doesn't satisfy it is refused.",
    }),
    checkbox(
      form,
      'survivesErasure',
      'Survives erasure',
      'For an event that tells receivers to erase their own copies.',
    ),
  ];
  const href = `${base}/catalog`;
  return {
    title,
    up: ['Event catalog', href],
    body: formCard(form, fields, { submit: 'Save type', cancel: href }),
  };
}

async function save({ context, services, form, base }: Visit, name: string): Promise<Outcome> {
  const values = {
    description: form.text('description'),
    example: form.json('example'),
    schema: form.json('schema'),
    survivesErasure: form.checked('survivesErasure'),
  };
  const { bodyText } = asBody(definitionBody, values);
  await saveEventType(context, await readDefinition(services.db, services.catalog.schemas, name, bodyText));
  services.catalog.forget();
  return { to: `${base}/catalog`, flash: { text: `${name} is saved.` } };
}

const shared = { section: 'Event catalog', needs: [] };

export const catalogPages: Page<Visit>[] = [
  {
    ...shared,
    path: '/catalog',
    show: async ({ services, base }) => ({
      title: 'Event catalog',
      lead: html`The types that can be published and subscribed to. <code>hookwright catalog import</code> loads many at once.`,
      actions: linkButton(`${base}/new-type`, [icon('plus'), 'Add type'], 'primary'),
      body: catalogView(
        await listAllEventTypes(services.db),
        ({ name }) =>
          html`<div class="actions">${linkButton(`${base}/catalog/${name}/edit`, 'Edit', 'small')}${linkButton(`${base}/catalog/${name}/retire`, 'Retire', 'small')}</div>`,
      ),
    }),
  },
  {
    ...shared,
    path: '/new-type',
    show: async (visit) =>
      typeForm(
        visit,
        'Add an event type',
        input(visit.form, { name: 'name', label: 'Name', placeholder: 'order.paid' }),
      ),
    async submit(visit) {
      const name = visit.form.text('name') ?? '';
      if (await findType(visit, name))
        throw conflict('type_exists', 'The catalog has this type. Edit it there.', 'name');
      return save(visit, name);
    },
  },
  {
    ...shared,
    path: '/catalog/:name/edit',
    async show(visit) {
      const type = await findType(visit, visit.params.name);
      if (!type) throw notFound('event type');
      const { name, description, example, schema, survivesErasure } = type;
      // The example goes out byte for byte, so it is edited as it is.
      visit.form.startWith({
        description,
        survivesErasure,
        example: example?.text,
        schema: schema && indentJson(schema.text),
      });
      return typeForm(visit, `Edit ${name}`, null);
    },
    submit: (visit) => save(visit, visit.params.name),
  },
  {
    ...shared,
    path: '/catalog/:name/retire',
    async show({ form, params, base }) {
      const warning = html`<p>Nobody can then publish it or newly subscribe to it. What was published is still delivered, and adding the type again brings it back.</p>`;
      const href = `${base}/catalog`;
      return {
        title: `Retire ${params.name}?`,
        up: ['Event catalog', href],
        body: formCard(form, warning, { submit: 'Retire type', cancel: href, danger: true }),
      };
    },
    async submit({ context, services, params, base }) {
      await retireEventType(context, params.name);
      services.catalog.forget();
      return { to: `${base}/catalog`, flash: { text: `${params.name} is retired.` } };
    },
  },
];
