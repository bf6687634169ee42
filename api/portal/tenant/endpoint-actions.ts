import { listAllEventTypes } from '../../../src/catalog/event-types.ts';
import { deleteEndpoint } from '../../../src/endpoints/delete-endpoint.ts';
import { abandonBacklog, recoverEndpoint, recovery } from '../../../src/endpoints/endpoint-backlog.ts';
import type { Endpoint } from '../../../src/endpoints/endpoint-entities.ts';
import { sendExample } from '../../../src/endpoints/send-event.ts';
import { updateEndpoint } from '../../../src/endpoints/update-endpoint.ts';
import { PUBLISHED } from '../../../src/engine/engine.ts';
import { parseInput } from '../../../src/input/parse-input.ts';
import { timeRange } from '../../../src/input/time.ts';
import { type Choice, checkbox, pair, select } from '../forms/controls.ts';
import type { Parts } from '../forms/field.ts';
import { type FormPlan, formPage } from '../forms/form-page.ts';
import { TIME_RANGE } from '../forms/time-range.ts';
import { type Page, READ_WRITE, type TenantVisit } from '../page.ts';
import { html } from '../ui/html.ts';
import { namedEndpoint } from './endpoint-parts.ts';

const placeOf = (name: string): Page => ({
  path: `/endpoints/:id/${name}`,
  section: 'Webhooks',
  needs: READ_WRITE,
});

/** A single button on the endpoint's page. */
function button(
  name: string,
  done: string,
  run: (visit: TenantVisit, endpoint: Endpoint) => Promise<unknown>,
): Page {
  return {
    ...placeOf(name),
    async submit(visit) {
      const { endpoint, href } = await namedEndpoint(visit);
      await run(visit, endpoint);
      return { to: href, flash: { text: done } };
    },
  };
}

/** A form about the endpoint, which leads back to its page. */
function question(
  name: string,
  planOf: (visit: TenantVisit, endpoint: Endpoint) => FormPlan | Promise<FormPlan>,
): Page {
  return formPage(placeOf(name), async (visit) => {
    const { endpoint, up } = await namedEndpoint(visit);
    return { ...(await planOf(visit, endpoint)), up };
  });
}

const switchTo =
  (isActive: boolean) =>
  ({ context }: TenantVisit, { id }: Endpoint): Promise<unknown> =>
    updateEndpoint(context, id, { isActive });

const rangeFields = (about: string): Parts => [
  html`<p>${about}</p>`,
  pair(TIME_RANGE),
  html`<p class="hint">When we received the events, to the end of the minute in Until. Leave both blank for all that is kept.</p>`,
];

export const endpointActionPages: Page[] = [
  button('resume', 'The endpoint is on, and its recovery has started.', async (visit, endpoint) => {
    await switchTo(true)(visit, endpoint);
    await recoverEndpoint(visit.context, endpoint, { includeGivenUp: false });
  }),
  button('switch-on', 'The endpoint is on.', switchTo(true)),
  button('switch-off', 'The endpoint is off.', switchTo(false)),
  question('recover', ({ context }, endpoint) => ({
    title: 'Recover events',
    fields: [
      rangeFields(
        'This sends the events that the endpoint missed, and replays the deliveries that ran out of attempts. Waiting retries go now, and a hold ends. Nothing that was delivered is sent again.',
      ),
      checkbox(
        'includeGivenUp',
        'Include what was given up on purpose',
        'Also replays the deliveries that someone chose to abandon.',
      ),
    ],
    start: { includeGivenUp: true },
    submit: 'Recover',
    async save(values) {
      await recoverEndpoint(context, endpoint, parseInput(recovery, values));
      return 'Recovery has started.';
    },
  })),
  question('abandon', ({ context }, endpoint) => ({
    title: 'Abandon waiting deliveries',
    fields: rangeFields(
      'This gives up the deliveries that wait for this endpoint. You can still replay or recover them.',
    ),
    submit: 'Abandon',
    look: 'danger',
    async save(values) {
      await abandonBacklog(context, endpoint, parseInput(timeRange, values));
      return 'The waiting deliveries are being abandoned.';
    },
  })),
  question('test', async ({ context, tenant, form }, endpoint) => {
    const names = (await listAllEventTypes(context.db))
      .filter(({ example }) => example)
      .map(({ name }) => name);
    const hint = "The catalog's example goes to this endpoint alone, signed like any other event.";
    return {
      title: 'Send a test event',
      closed:
        (tenant.environment !== 'test' || endpoint.sourceKey !== PUBLISHED) &&
        'Made-up events are sent only in test mode, and never to an endpoint behind a source.',
      fields: select(
        { name: 'type', label: 'Event type', hint },
        names.map((name): Choice => [name, name]),
      ),
      start: { type: endpoint.eventTypes.find((name) => names.includes(name)) },
      submit: 'Send test',
      async save() {
        await sendExample(context, endpoint, form.typed('type'));
        return 'The test event is queued. Its result appears under Recent deliveries.';
      },
    };
  }),
  question('delete', ({ context, base }, endpoint) => ({
    title: 'Delete this endpoint?',
    fields: html`<p>Nothing more is sent to <code>${endpoint.url}</code>, and its waiting deliveries are abandoned. This can't be undone.</p>`,
    submit: 'Delete endpoint',
    look: 'danger',
    async save() {
      await deleteEndpoint(context, endpoint);
      return { to: base, flash: { text: 'The endpoint is deleted.' } };
    },
  })),
];
