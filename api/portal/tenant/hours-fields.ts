import { capitalized } from '../../../src/input/words.ts';
import { DAYS } from '../../../src/sources/business-hours.ts';
import { choice, input, pair, someOf } from '../forms/controls.ts';
import { fieldsOf } from '../forms/field.ts';
import type { Form } from '../forms/form.ts';
import { html } from '../ui/html.ts';

const NAME = 'expectEventsDuring';

const DAY_BOXES = someOf(
  {
    name: `${NAME}.days`,
    label: 'Count silence only on',
    subject: 'The list of days',
    hint: 'For a sender that is quiet at night or at weekends. Leave the days and hours blank to count all the time.',
  },
  (form) =>
    html`<div class="actions">${DAYS.map((day) => choice(form, 'checkbox', `${NAME}.days`, [day, capitalized(day)]))}</div>`,
);

export const HOURS = [
  DAY_BOXES,
  pair(
    input({
      name: `${NAME}.from`,
      label: 'From',
      subject: 'The start',
      optional: true,
      placeholder: '09:00',
    }),
    input({ name: `${NAME}.to`, label: 'To', subject: 'The end', optional: true, placeholder: '17:00' }),
    input({
      name: `${NAME}.timeZone`,
      label: 'Time zone',
      optional: true,
      placeholder: 'Europe/Stockholm',
      suggestions: ['UTC', ...Intl.supportedValuesOf('timeZone')],
    }),
  ),
];

/** All four parts, or null if all are blank. */
export const hoursIn = (form: Form): unknown =>
  form.inputsOf(NAME).length > 0 ? form.read(fieldsOf(HOURS))[NAME] : null;
