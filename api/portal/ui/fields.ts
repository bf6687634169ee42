import type { Form } from '../form.ts';
import { type Content, type Html, html } from './html.ts';
import { banner, linkButton } from './parts.ts';

interface Field {
  name: string;
  label: string;
  hint?: Content;
  placeholder?: string;
  optional?: boolean;
}

export type Choice = [value: string, label: string, hint?: Content];

/** A field's label, hint and refusal, around a control that gets the attributes which tie them to it. */
function labelled(
  form: Form,
  { name, label, hint, optional }: Field,
  control: (attributes: Html) => Html,
): Html {
  const problem = form.problem(name, label);
  const id = `field-${name}`;
  const described = [problem && `${id}-problem`, hint && `${id}-hint`].filter(Boolean).join(' ');
  return html`<div class="field">
    <div class="label"><label for="${id}">${label}</label>${optional && html`<span>Optional</span>`}</div>
    ${control(html`id="${id}" name="${name}" ${described && html`aria-describedby="${described}"`} ${problem && html`aria-invalid="true" autofocus`}`)}
    ${problem && html`<p class="problem" id="${id}-problem">${problem}</p>`}
    ${hint && html`<p class="hint" id="${id}-hint">${hint}</p>`}
  </div>`;
}

/** A password is never sent back to the browser. */
export function input(form: Form, field: Field & { type?: 'password' | 'datetime-local' }): Html {
  const value = field.type === 'password' ? '' : form.typed(field.name);
  return labelled(
    form,
    field,
    (attributes) =>
      html`<input type="${field.type ?? 'text'}" ${attributes} value="${value}" placeholder="${field.placeholder}" spellcheck="false" autocapitalize="off">`,
  );
}

export function textArea(form: Form, field: Field & { rows: number; code?: boolean }): Html {
  return labelled(
    form,
    field,
    (attributes) =>
      html`<textarea ${attributes} rows="${field.rows}" placeholder="${field.placeholder}" ${field.code && html`class="mono" spellcheck="false" autocapitalize="off"`}>\n${form.typed(field.name)}</textarea>`,
  );
}

export function select(form: Form, field: Field, choices: Choice[]): Html {
  const option = ([value, label]: Choice): Html =>
    html`<option value="${value}" ${form.typed(field.name) === value && 'selected'}>${label}</option>`;
  return labelled(form, field, (attributes) => html`<select ${attributes}>${choices.map(option)}</select>`);
}

export function choice(
  form: Form,
  type: 'checkbox' | 'radio',
  name: string,
  [value, label, hint]: Choice,
): Html {
  return html`<label class="choice"><input type="${type}" name="${name}" value="${value}" ${form.all(name).includes(value) && 'checked'}>
    <span><b>${label}</b>${hint && html`<small>${hint}</small>`}</span></label>`;
}

export function checkbox(form: Form, name: string, label: string, hint: string): Html {
  const problem = form.problem(name, label);
  return html`<div>${choice(form, 'checkbox', name, ['true', label, hint])}${problem && html`<p class="problem">${problem}</p>`}</div>`;
}

/** Several controls under one label. */
export function group(form: Form, { name, label, hint }: Field, controls: Content): Html {
  const problem = form.problem(name, label);
  return html`<fieldset class="field" ${problem && html`aria-describedby="field-${name}-problem" tabindex="-1" autofocus`}>
    <legend>${label}</legend>
    ${problem && html`<p class="problem" id="field-${name}-problem">${problem}</p>`}
    ${controls}${hint && html`<p class="hint">${hint}</p>`}
  </fieldset>`;
}

export function tiles(form: Form, field: Field, type: 'checkbox' | 'radio', choices: Choice[]): Html {
  return group(
    form,
    field,
    html`<div class="tiles">${choices.map((each) => choice(form, type, field.name, each))}</div>`,
  );
}

export function formSection(title: string, about: Content, fields: Content, below?: Content): Html {
  return html`<section class="form-section"><div><h2>${title}</h2><p>${about}</p></div><div class="stack">${fields}</div>${below}</section>`;
}

interface Ending {
  submit: string;
  cancel?: string;
  danger?: boolean;
  wide?: boolean;
}

/** A form that posts to its own page. The hidden button is the one that Enter presses. */
export function formCard(form: Form, fields: Content, { submit, cancel, danger, wide }: Ending): Html {
  const { refusal, placed } = form;
  return html`<form method="post" class="card ${wide ? 'wide' : 'narrow'}" autocomplete="off" ${refusal && 'data-refused'}>
    <button hidden></button>
    ${refusal && html`<div class="padded" role="alert">${banner('bad', placed ? 'Nothing was changed. One field needs another look.' : refusal.message)}</div>`}
    ${wide ? fields : html`<div class="padded stack">${fields}</div>`}
    <div class="form-end">${cancel && linkButton(cancel, 'Cancel')}<button class="button ${danger ? 'danger' : 'primary'}">${submit}</button></div>
  </form>`;
}

export function filterBar(
  form: Form,
  path: string,
  fields: Content,
  isFiltered: boolean,
  verb = 'Filter',
): Html {
  return html`<form class="filters" action="${path}" role="search">${fields}
    <div class="actions"><button class="button">${verb}</button>${isFiltered && html`<a href="${path}">Clear</a>`}</div></form>
    ${form.refusal && !form.placed && banner('bad', form.refusal.message)}`;
}

export function timeFields(form: Form): Content {
  return [
    input(form, { name: 'since', label: 'From (UTC)', type: 'datetime-local' }),
    input(form, { name: 'until', label: 'Until (UTC)', type: 'datetime-local' }),
  ];
}
