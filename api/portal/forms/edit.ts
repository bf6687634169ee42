// An edit form carries a digest of each field as it was when the form was opened, in the input `was.FIELD`. That
// tells what its user has changed, and what someone else has.
import { hash } from 'node:crypto';
import { Refusal } from '../../../src/errors/refusal.ts';
import type { Field } from './field.ts';
import { Form } from './form.ts';

/** Values by the API's names. `sealed` has the stored text of the fields whose secrets no page shows. */
export type Stored = object & { sealed?: Record<string, string | null | undefined> };

export function fill(form: Form, fields: Field[], values: object): void {
  for (const field of fields) {
    const value = field.name.split('.').reduce<unknown>((holder, name) => Object(holder)[name], values);
    field.write(form, value ?? undefined);
  }
}

export function changedFields(form: Form, fields: Field[]): Field[] {
  return fields.filter(({ name }) => !form.typed(`was.${name}`).startsWith(form.digestOf(name)));
}

/**
 * Brings a form up to date with what is stored, but for the fields that its user has `changed`. It refuses if
 * someone else has made something else of one of those. The form then shows that, so the next save replaces it.
 */
export function catchUp(form: Form, fields: Field[], changed: Field[], stored: Stored): void {
  const present = new Form('', false);
  fill(present, fields, stored);
  const untouched = fields.filter((field) => !changed.includes(field));
  fill(form, untouched, stored);
  for (const field of fields) {
    const { name } = field;
    const [shown, sealed] = [present.digestOf(name), stored.sealed?.[name]];
    const now = shown + (sealed ? hash('sha256', sealed, 'base64url').slice(0, 8) : '');
    if (changed.includes(field) && form.digestOf(name) !== shown && form.typed(`was.${name}`) !== now) {
      const text = present.inputsOf(name).map(([, value]) => value);
      const state = text.length > 0 ? ' It is now:' : sealed ? '' : ' It is now blank.';
      const message = `Someone else has changed this since you opened the form. Save again to replace theirs with yours.${state}`;
      form.problems.set(name, { message, present: text.join(', ') });
      form.refusal = new Refusal('conflict', message);
    }
    form.set(`was.${name}`, [now]);
  }
  if (form.refusal) throw form.refusal;
}
