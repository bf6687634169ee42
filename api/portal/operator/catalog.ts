import {
  restoreEventType,
  retireEventType,
  saveEventType,
  updateEventType,
} from '../../../src/catalog/change-event-types.ts';
import { checkChange, definitionBody, readChange, readDefinition } from '../../../src/catalog/definition.ts';
import { EventType } from '../../../src/catalog/event-type-entity.ts';
import { type FoundType, showEventType } from '../../../src/catalog/event-types.ts';
import type { Warning } from '../../../src/catalog/schemas/idle-keywords.ts';
import type { Session } from '../../../src/db/database.ts';
import { invalid, notFound, Refusal } from '../../../src/errors/refusal.ts';
import { ALERT_TYPES } from '../../../src/input/subscription.ts';
import { checkbox, input, textArea } from '../forms/controls.ts';
import { fieldsOf } from '../forms/field.ts';
import { asBody, type Form } from '../forms/form.ts';
import { formPage } from '../forms/form-page.ts';
import { INDENTED_JSON, JSON_TEXT } from '../forms/kinds.ts';
import { inPageWords } from '../forms/page-words.ts';
import type { Page, View, Visit } from '../page.ts';
import { catalogView, typePage } from '../ui/catalog-view.ts';
import { type Content, type Html, html } from '../ui/html.ts';
import { addButton, banner, linkButton, postButton } from '../ui/parts.ts';
import { moment } from '../ui/times.ts';
import { typeHref } from '../ui/type-reference.ts';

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
    kind: INDENTED_JSON,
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

async function requireType(db: Session, name: string): Promise<EventType> {
  const type = await db.em.findOne(EventType, { name }, { refresh: true });
  if (!type) throw notFound('event type');
  return type;
}

async function storedType(db: Session, name: string): Promise<object> {
  const type = await requireType(db, name);
  if (type.retiredAt) throw notFound('event type');
  return showEventType(type);
}

function askAboutSlips(form: Form, warnings: Warning[]): void {
  const schema = fieldsOf(FIELDS).find(({ name }) => name === 'schema');
  const sentences = warnings.map(({ field, message }) => inPageWords(invalid(field, message), schema));
  if (sentences.length > 0) form.askFirst('schema', sentences.join(' '));
}

function restoreButton(base: string, name: string): Html {
  return postButton(typeHref(base, name, 'restore'), 'Restore type', 'small');
}

function actionsOf({ base }: Visit, { name, isRetired, updatedAt }: FoundType): Html {
  if (isRetired)
    return html`<div class="actions">${restoreButton(base, name)}<small>Retired on ${moment(updatedAt)}</small></div>`;
  return whyFixed(name)
    ? html`<p class="hint">${whyFixed(name)}</p>`
    : html`<div class="actions">${linkButton(typeHref(base, name, 'edit'), 'Edit', 'small')}${linkButton(typeHref(base, name, 'retire'), 'Retire', 'small')}</div>`;
}

async function showCatalog(visit: Visit): Promise<View> {
  return {
    title: 'Event catalog',
    lead: html`The types that can be published and subscribed to. <code>hookwright catalog import</code> loads many at once, from a list or an OpenAPI document.`,
    actions: addButton(`${visit.base}/new-type`, 'Add type'),
    body: await catalogView(visit, actionsOf),
  };
}

const shared = { section: 'Event catalog', needs: [] };
const catalogAt = (base: string): View['up'] => ['Event catalog', `${base}/catalog`];

export const catalogPages: Page<Visit>[] = [
  { ...shared, path: '/catalog', show: showCatalog },
  typePage(actionsOf),
  formPage({ ...shared, path: '/new-type' }, ({ context, base, form }) => {
    let offer: Content;
    return {
      title: 'Add an event type',
      up: catalogAt(base),
      fields: [input({ name: 'name', label: 'Name', placeholder: 'order.paid' }), FIELDS],
      submit: 'Save type',
      around: (card) => [offer, card],
      async save({ name: typed = '', ...values }) {
        const name = String(typed);
        const { bodyText } = asBody(definitionBody, values);
        const definition = await readDefinition(context.db, context.catalog.schemas, name, bodyText);
        askAboutSlips(form, definition.warnings);
        await saveEventType(context, definition, { onlyNew: true }).catch((error: unknown) => {
          if (error instanceof Refusal && error.code === 'type_retired') {
            const detail = 'It comes back as it was, and not with what you typed here. You can then edit it.';
            offer = html`<div class="narrow">${banner('info', `${name} can be restored`, detail, restoreButton(base, name))}</div>`;
          }
          throw error;
        });
        context.catalog.forget();
        return `${name} is saved.`;
      },
    };
  }),
  formPage({ ...shared, path: '/catalog/:name{.+}/edit' }, ({ context, params: { name }, base, form }) => ({
    title: `Edit ${name}`,
    up: catalogAt(base),
    closed: whyFixed(name),
    fields: FIELDS,
    submit: 'Save type',
    stored: (db) => storedType(db, name),
    async save(values) {
      const change = readChange(asBody(definitionBody, values).bodyText);
      askAboutSlips(
        form,
        await checkChange(context.catalog.schemas, change, await requireType(context.db, name)),
      );
      await updateEventType(context, name, change);
      context.catalog.forget();
      return `${name} is saved.`;
    },
  })),
  formPage({ ...shared, path: '/catalog/:name{.+}/retire' }, async ({ context, params: { name }, base }) => {
    const already =
      Boolean((await requireType(context.db, name)).retiredAt) && `${name} was retired already.`;
    return {
      title: `Retire ${name}?`,
      up: catalogAt(base),
      closed: whyFixed(name) || already,
      fields: html`<p>Publishing it is then refused, and no endpoint can newly subscribe to it. Endpoints keep their subscriptions, and what was published is still delivered.</p>
        <p>The catalog keeps it under Retired types, where you can restore it as it is now.</p>`,
      submit: 'Retire type',
      look: 'danger',
      async save() {
        if (already) return already;
        await retireEventType(context, name);
        context.catalog.forget();
        return `${name} is retired.`;
      },
    };
  }),
  {
    ...shared,
    path: '/catalog/:name{.+}/restore',
    async submit({ context, params: { name }, base }) {
      const { retiredAt } = await requireType(context.db, name);
      await restoreEventType(context, name);
      context.catalog.forget();
      const text = retiredAt
        ? `${name} is restored as it was.`
        : `${name} was not retired, so nothing was changed.`;
      return { to: `${base}/catalog`, flash: { text } };
    },
  },
];
