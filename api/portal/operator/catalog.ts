import { retireEventType, saveEventType, updateEventType } from '../../../src/catalog/change-event-types.ts';
import { definitionBody, readChange, readDefinition } from '../../../src/catalog/definition.ts';
import { listAllEventTypes } from '../../../src/catalog/event-types.ts';
import type { Session } from '../../../src/db/database.ts';
import { ALERT_TYPES } from '../../../src/engine/engine.ts';
import { notFound } from '../../../src/errors/refusal.ts';
import type { RawJson } from '../../../src/json/raw-json.ts';
import { checkbox, input, textArea } from '../forms/controls.ts';
import { asBody } from '../forms/form.ts';
import { formPage } from '../forms/form-page.ts';
import { JSON_TEXT } from '../forms/kinds.ts';
import type { Page, View, Visit } from '../page.ts';
import { catalogView } from '../ui/catalog-view.ts';
import { html } from '../ui/html.ts';
import { indentJson } from '../ui/json-view.ts';
import { addButton, linkButton } from '../ui/parts.ts';

const FIELDS = [
  textArea({ name: 'description', label: 'Description', optional: true, rows: 2 }),
  textArea({
    name: 'example',
    label: 'Example data',
    // It goes out byte for byte, so it is edited as it is.
    kind: JSON_TEXT,
    optional: true,
    rows: 8,
    code: true,
    hint: 'Shown in the catalog, and sent as a test event.',
  }),
  textArea({
    name: 'schema',
    label: 'JSON Schema',
    kind: { ...JSON_TEXT, write: ({ text }: RawJson) => indentJson(text) },
    optional: true,
    rows: 8,
    code: true,
    hint: "An event whose data doesn't satisfy it is refused.",
  }),
  checkbox(
    'survivesErasure',
    'Survives erasure',
    'For an event that tells receivers to erase their own copies.',
  ),
];

const whyFixed = (name: string): string | false =>
  ALERT_TYPES.includes(name) && "This is one of Hookwright's own alerts, so it can't be edited or retired.";

async function storedType(db: Session, name: string): Promise<object> {
  const type = (await listAllEventTypes(db)).find((listed) => listed.name === name);
  if (!type) throw notFound('event type');
  const { description, example, schema, survivesErasure } = type;
  return { description, example, schema, survivesErasure };
}

const shared = { section: 'Event catalog', needs: [] };
const catalogAt = (base: string): View['up'] => ['Event catalog', `${base}/catalog`];

export const catalogPages: Page<Visit>[] = [
  {
    ...shared,
    path: '/catalog',
    show: async (visit) => ({
      title: 'Event catalog',
      lead: html`The types that can be published and subscribed to. <code>hookwright catalog import</code> loads many at once.`,
      actions: addButton(`${visit.base}/new-type`, 'Add type'),
      body: catalogView(visit, await listAllEventTypes(visit.services.db), ({ name }) =>
        whyFixed(name)
          ? html`<p class="hint">${whyFixed(name)}</p>`
          : html`<div class="actions">${linkButton(`${visit.path}/${name}/edit`, 'Edit', 'small')}${linkButton(`${visit.path}/${name}/retire`, 'Retire', 'small')}</div>`,
      ),
    }),
  },
  formPage({ ...shared, path: '/new-type' }, ({ context, base }) => ({
    title: 'Add an event type',
    up: catalogAt(base),
    fields: [input({ name: 'name', label: 'Name', placeholder: 'order.paid' }), FIELDS],
    submit: 'Save type',
    async save({ name: typed = '', ...values }) {
      const name = String(typed);
      const { bodyText } = asBody(definitionBody, values);
      const definition = await readDefinition(context.db, context.catalog.schemas, name, bodyText);
      await saveEventType(context, definition, { onlyNew: true });
      context.catalog.forget();
      return `${name} is saved.`;
    },
  })),
  formPage({ ...shared, path: '/catalog/:name/edit' }, ({ context, params: { name }, base }) => ({
    title: `Edit ${name}`,
    up: catalogAt(base),
    closed: whyFixed(name),
    fields: FIELDS,
    submit: 'Save type',
    stored: (db) => storedType(db, name),
    async save(changes) {
      await updateEventType(context, name, readChange(asBody(definitionBody, changes).bodyText));
      context.catalog.forget();
      return `${name} is saved.`;
    },
  })),
  formPage({ ...shared, path: '/catalog/:name/retire' }, ({ context, params: { name }, base }) => ({
    title: `Retire ${name}?`,
    up: catalogAt(base),
    closed: whyFixed(name),
    fields: html`<p>Nobody can then publish it or newly subscribe to it. What was published is still delivered, and adding the type again brings it back.</p>`,
    submit: 'Retire type',
    look: 'danger',
    async save() {
      await retireEventType(context, name);
      context.catalog.forget();
      return `${name} is retired.`;
    },
  })),
];
