import { invalid } from '../../../src/errors/refusal.ts';
import { ALGORITHMS } from '../../../src/profiles/definition.ts';
import { OWN_SCHEME, OWN_SCHEME_LABEL } from '../../../src/senders/definition.ts';
import { kindOf, type OwnScheme } from '../../../src/senders/own-scheme.ts';
import { type Choice, input, pair, select, textArea, tiles } from '../forms/controls.ts';
import { fieldsOf, type Parts, type Piece, wrapped } from '../forms/field.ts';
import type { Form } from '../forms/form.ts';
import { ESCAPED_TEXT, HEADER_LINES, NAMES } from '../forms/kinds.ts';
import { html } from '../ui/html.ts';
import { KEY_CHOICES } from '../words/profile-words.ts';

/** The style sheet shows these only while the choice that they are for is made. */
export function onlyFor(choice: 'scheme' | 'signature' | 'token' | 'meta', ...parts: Parts[]): Piece {
  return wrapped(parts, (inner) => html`<div class="stack" data-for="${choice}">${inner}</div>`);
}

export function senderChoice(senders: Choice[]): Piece {
  return select({ name: 'profile', label: 'Sender', hint: "It can't be changed later." }, [
    ...senders,
    [OWN_SCHEME, OWN_SCHEME_LABEL],
  ]);
}

const KIND = tiles({ name: 'scheme.kind', label: 'It proves itself with' }, [
  ['signature', 'A signature', 'An HMAC of the body, in a header.'],
  ['token', 'A token', 'The secret itself, in a header.'],
  ['basic', 'A password', 'HTTP Basic. Write the secret as user:password.'],
]);

const SIGNATURE = [
  textArea({
    name: 'scheme.headers',
    label: 'Signature headers',
    kind: HEADER_LINES,
    rows: 2,
    code: true,
    placeholder: 'x-shop-signature: sha256={signature}',
    hint: "As the sender's docs show them, one a line, with {signature} where that goes. Write {timestamp}, {timestampMs} or {id} for what else is signed.",
  }),
  input({
    name: 'scheme.signature.signed',
    label: 'Signed text',
    kind: ESCAPED_TEXT,
    hint: 'Often {body}, or {timestamp}.{body}. It may have {url} too. Write a line break as \\n.',
  }),
  pair(
    select(
      { name: 'scheme.signature.algorithm', label: 'Algorithm' },
      ALGORITHMS.filter((name) => name.startsWith('hmac')).map((name) => [name, name.toUpperCase()]),
    ),
    select({ name: 'scheme.signature.encoding', label: 'The signature is in' }, [
      ['hex', 'Hex'],
      ['base64', 'Base64'],
    ]),
  ),
  pair(
    select({ name: 'scheme.signature.key', label: 'The secret is' }, KEY_CHOICES),
    select({ name: 'scheme.separator', label: 'Several signatures', kind: ESCAPED_TEXT, optional: true }, [
      ['', 'Never come'],
      [',', 'Have commas between'],
      [';', 'Have semicolons between'],
      [ESCAPED_TEXT.write(' '), 'Have spaces between'],
    ]),
  ),
];

const TOKEN = input({
  name: 'scheme.token.header',
  label: "The token's header",
  placeholder: 'x-webhook-token',
});

const EVENTS = [
  pair(
    input({
      name: 'scheme.id',
      label: "The event's ID",
      optional: true,
      placeholder: 'header:x-shop-delivery',
      hint: "Repeats are dropped by it, so it must be the event's, and not an order's or a customer's.",
    }),
    input({
      name: 'scheme.type',
      label: "The event's type",
      optional: true,
      placeholder: 'body:event.name',
      hint: 'Each is header: and a name, or body: and a path.',
    }),
  ),
  input({
    name: 'scheme.forward',
    label: 'More headers to pass on',
    kind: NAMES,
    optional: true,
    hint: 'Names with commas between. Your endpoints get no others.',
  }),
];

export const SCHEME = [KIND, onlyFor('signature', SIGNATURE), onlyFor('token', TOKEN), EVENTS];

export const NEW_SCHEME = {
  kind: 'signature',
  signature: { signed: '{body}', algorithm: 'hmac-sha256', encoding: 'hex', key: 'text' },
};

/** A scheme as its fields take it. */
export const asFields = (scheme: OwnScheme): object => ({ ...NEW_SCHEME, ...scheme, kind: kindOf(scheme) });

/** The scheme that a form describes, without what is typed for another kind. */
export function schemeIn(form: Form): object {
  const kind = form.text('scheme.kind') ?? NEW_SCHEME.kind;
  if (!['signature', 'token', 'basic'].includes(kind))
    throw invalid('scheme.kind', 'Choose how the sender proves itself.');
  const scheme = form.read(
    fieldsOf([kind === 'token' ? TOKEN : kind !== 'basic' && SIGNATURE, EVENTS]),
  ).scheme;
  return { ...(kind === 'token' ? { token: {} } : kind === 'basic' && { basic: true }), ...Object(scheme) };
}
