import type { EventTypeView } from '../../../src/catalog/event-types.ts';
import { PROFILE_NAMES, type ProfileName } from '../../../src/profiles/profiles.ts';
import type { Form } from '../form.ts';
import type { TenantVisit } from '../page.ts';
import { type Choice, checkbox, choice, formSection, group, input, textArea, tiles } from '../ui/fields.ts';
import { type Content, type Html, html } from '../ui/html.ts';
import { prose } from '../ui/parts.ts';
import { previewPanel, ruleFields } from './preview.ts';

const PROFILE_HINTS: Record<ProfileName, string> = {
  custas: 'Signed with a timestamp. Nine attempts over 22 hours.',
  kustomer: "Kustomer's format. Ten attempts over 80 minutes.",
  standard: 'Standard Webhooks, which has libraries in many languages.',
};

function profileTiles(form: Form, hint: string): Html {
  const choices = PROFILE_NAMES.map((name): Choice => [name, name, PROFILE_HINTS[name]]);
  return tiles(form, { name: 'profile', label: 'Profile', hint }, 'radio', choices);
}

/** A retired type that the endpoint has stays on the list, so that saving doesn't drop it unseen. */
function eventPicker(form: Form, types: EventTypeView[]): Html {
  const retired = form.all('eventTypes').filter((name) => types.every((type) => type.name !== name));
  const choices: Choice[] = [
    ...types.map(({ name, description }): Choice => [name, name, prose(description)]),
    ...retired.map((name): Choice => [name, name, 'No longer in the catalog.']),
  ];
  const byFamily = [...Map.groupBy(choices, ([name]) => name.split('.')[0])];
  const isPicked = (members: Choice[]): number =>
    Number(members.some(([name]) => form.all('eventTypes').includes(name)));
  // The list scrolls, so what is picked comes first.
  const families = byFamily
    .sort(([, a], [, b]) => isPicked(b) - isPicked(a))
    .map(
      ([family, members]) => html`<div>
      <div class="family">${family}<button type="button" class="bare scripted" data-pick-all aria-label="All or none of ${family}">All or none</button></div>
      ${members.map((member) => choice(form, 'checkbox', 'eventTypes', member))}</div>`,
    );
  return group(
    form,
    { name: 'eventTypes', label: 'Events to send' },
    html`<input type="search" id="find-type" class="scripted" aria-label="Find an event type" placeholder="Find an event type">
      <div class="picker">${families}</div>`,
  );
}

function headerRows(form: Form, isNew: boolean): Html {
  const values = form.all('headerValue');
  const rows = form
    .all('headerName')
    .map((name, index) => [name, values[index] ?? ''])
    .filter((row) => row.join('').trim());
  const pairs = [...rows, ['', '']].map(
    ([name, value]) => html`<div class="pair">
      <input name="headerName" value="${name}" aria-label="Header name" placeholder="Name" spellcheck="false">
      <input name="headerValue" value="${value}" aria-label="Header value" placeholder="${name && !isNew ? 'Unchanged' : 'Value'}" spellcheck="false"></div>`,
  );
  const hint = `Values are stored encrypted, and never shown again.${isNew ? '' : ' Enter them again if the URL moves to another host. Clear a name to remove its header.'}`;
  return group(form, { name: 'headers', label: 'Headers', hint }, [
    pairs,
    html`<button type="button" id="add-header" class="button small scripted">Add a header</button>`,
  ]);
}

function sendingFields(form: Form): Content {
  return [
    input(form, {
      name: 'retrySchedule',
      label: 'Retry schedule',
      optional: true,
      placeholder: "The profile's own",
      hint: 'The gaps between attempts, in seconds or like 10s, 5m, 1h. Write none for a single attempt.',
    }),
    html`<div class="pair">
      ${input(form, { name: 'maxConcurrency', label: 'Requests at once', hint: 'From 1 to 1,000.' })}
      ${input(form, { name: 'rateLimit', label: 'Requests a second', optional: true, placeholder: 'No limit' })}</div>`,
    checkbox(
      form,
      'autoResume',
      'Resume by itself',
      'If failures switch it off, keep probing, and recover its events when it answers.',
    ),
    checkbox(
      form,
      'ordered',
      'Deliver in order',
      'Events with the same ordering key arrive one at a time. One that fails holds back its key.',
    ),
    checkbox(form, 'paused', 'Paused', 'During maintenance, say. Deliveries wait until you untick it.'),
  ];
}

export function endpointFields(visit: TenantVisit, types: EventTypeView[], isNew: boolean): Content {
  const { form } = visit;
  const hasSource = form.text('sourceId') !== undefined;
  const fixed = (name: string): Html =>
    html`<input type="hidden" name="${name}" value="${form.typed(name)}">`;
  const events = hasSource
    ? input(form, {
        name: 'eventTypes',
        label: 'Events to send',
        optional: true,
        hint: "Names with commas between, or blank for all of the source's.",
      })
    : eventPicker(form, types);
  return [
    formSection('Destination', 'We post JSON to it, and expect a 2xx within ten seconds.', [
      input(form, { name: 'url', label: 'Endpoint URL', placeholder: 'https://example.com/webhooks' }),
      textArea(form, { name: 'description', label: 'Description', optional: true, rows: 1 }),
    ]),
    formSection(
      'Events',
      'Only the types that you pick are sent, so a new one never surprises your server.',
      events,
    ),
    formSection('Request', 'How each request looks and is signed.', [
      fixed('sourceId'),
      isNew && !hasSource
        ? [
            profileTiles(form, "It can't be changed later."),
            input(form, {
              name: 'secret',
              label: 'Your own secret',
              optional: true,
              hint: 'For a server that already has one. Otherwise we make it.',
            }),
          ]
        : fixed('profile'),
      headerRows(form, isNew),
    ]),
    formSection('Sending', 'How fast, and what happens when your server is down.', sendingFields(form)),
    formSection(
      'Filter and transform',
      'Skip events that you have no use for, and reshape the rest. The preview follows as you type.',
      ruleFields(form),
      previewPanel(visit, types),
    ),
  ];
}
