import { profileInput, readProfile } from '../../../src/operator-profiles/profile-input.ts';
import { ALGORITHMS, ENCODINGS } from '../../../src/profiles/definition.ts';
import { BODY_PLACEHOLDERS } from '../../../src/profiles/envelope.ts';
import { ATTEMPT_PLACEHOLDERS, inBraces } from '../../../src/profiles/placeholders.ts';
import type { Profile } from '../../../src/profiles/profile.ts';
import { type Choice, input, pair, section, select, textArea } from '../forms/controls.ts';
import { fieldsOf, type Parts } from '../forms/field.ts';
import { asBody, type Form } from '../forms/form.ts';
import { DURATION, ESCAPED_TEXT, GAPS, HEADER_LINES, INDENTED_JSON, NUMBER } from '../forms/kinds.ts';
import { KEY_CHOICES } from '../words/profile-words.ts';

const named = (values: readonly string[]): Choice[] => values.map((value) => [value, value]);

export const LABEL = input({ name: 'label', label: 'Label', optional: true, hint: 'What customers see.' });

const BODY = textArea({
  name: 'body',
  label: 'Body',
  kind: INDENTED_JSON,
  rows: 7,
  code: true,
  hint: `JSON. A string that is exactly one of these is replaced: ${inBraces(BODY_PLACEHOLDERS)}. Write "{data}" alone to send the data bare.`,
});

const HEADERS = textArea({
  name: 'headers',
  label: 'Headers',
  kind: HEADER_LINES,
  rows: 4,
  code: true,
  hint: `One a line. One has {signature}, and any may have ${inBraces(ATTEMPT_PLACEHOLDERS)}.`,
});

const SIGNATURE = [
  input({
    name: 'signature.signed',
    label: 'Signed text',
    kind: ESCAPED_TEXT,
    hint: 'It must have {body}, and may have {url} and what the headers have. Write a line break as \\n.',
  }),
  pair(
    select({ name: 'signature.algorithm', label: 'Algorithm' }, named(ALGORITHMS)),
    select({ name: 'signature.encoding', label: 'The signature is in' }, named(ENCODINGS)),
  ),
  select({ name: 'signature.key', label: 'The secret is' }, KEY_CHOICES),
];

/** What goes over the wire. */
export const WIRE = [BODY, HEADERS, SIGNATURE];

export const POLICY = section(
  'Retries',
  'These can be changed at any time, and hold from the next attempt.',
  [
    input({
      name: 'retrySchedule',
      label: 'Retry schedule',
      kind: GAPS,
      hint: 'The gaps between attempts, in seconds or like 10s, 5m, 1h. Write none for a single attempt.',
    }),
    pair(
      input({
        name: 'failureLimit',
        label: 'Failures in a row that switch off',
        subject: 'The limit',
        kind: NUMBER,
      }),
      input({
        name: 'timeoutSeconds',
        label: 'Time to answer',
        kind: DURATION,
        hint: 'From 1 to 30 seconds.',
      }),
    ),
  ],
);

/** The profile that a form's fields describe, through the API's own checks. */
export function profileIn(form: Form, name: string, parts: Parts = [LABEL, WIRE, POLICY]): Profile {
  const { body, bodyText } = asBody(profileInput, form.read(fieldsOf(parts)));
  return readProfile(name, body, bodyText);
}
