import { listEndpoints } from '../../../src/endpoints/find-endpoints.ts';
import { count } from '../../../src/input/words.ts';
import { mayAddEndpoints } from '../../../src/organizations/organization-entities.ts';
import type { Hour } from '../../../src/portal/activity.ts';
import type { Page, TenantVisit } from '../page.ts';
import { bars, failureMeter, totals } from '../ui/chart.ts';
import { type Html, html } from '../ui/html.ts';
import { addButton, emptyState, live, plainCard } from '../ui/parts.ts';
import type { EndpointState } from '../words/endpoint-words.ts';
import {
  endpointHref,
  endpointStates,
  healthBadge,
  shortUrl,
  whatIsAmiss,
  whyNoNewEndpoint,
} from './endpoint-parts.ts';

const TYPES_SHOWN = 3;

function row(visit: TenantVisit, endpoint: EndpointState, hours: Hour[]): Html {
  const { id, url, description, eventTypes, consecutiveFailures, failureLimit } = endpoint;
  const { succeeded, failed } = totals(hours);
  return html`<article class="endpoint" id="endpoint-${id}">
    <div>
      <div class="title"><h2><a class="row-link" href="${endpointHref(visit, id)}">${shortUrl(url)}</a></h2>${healthBadge(endpoint)}</div>
      <small>${description}</small>
      <span class="chips">${eventTypes.slice(0, TYPES_SHOWN).map((name) => html`<code>${name}</code>`)}
        ${eventTypes.length > TYPES_SHOWN && html`<small>and ${eventTypes.length - TYPES_SHOWN} more</small>`}
        ${eventTypes.length === 0 && html`<small>All of its source's events</small>`}</span>
    </div>
    <div>${failureMeter(consecutiveFailures, failureLimit)}<small>${consecutiveFailures} of ${failureLimit} failures in a row</small></div>
    <div>${bars(hours)}<small>${count(succeeded)} succeeded · ${count(failed)} failed</small></div>
    ${whatIsAmiss(visit, endpoint)}
  </article>`;
}

export const endpointListPage: Page = {
  path: '',
  section: 'Webhooks',
  needs: [],
  async show(visit) {
    const { services, tenant, organization, base, canRead, canWrite } = visit;
    const inPlan = mayAddEndpoints(organization);
    const add = canWrite && addButton(`${base}/new-endpoint`, 'Add endpoint', await whyNoNewEndpoint(visit));
    const heading = {
      title: 'Webhooks',
      lead: 'Where your events are sent, and how it went in the last 24 hours.',
    };
    if (!canRead) {
      const state = emptyState(
        'key',
        'This session can only add endpoints',
        'It was opened with a key that may not read.',
        add,
      );
      return { ...heading, body: plainCard(state) };
    }
    const { data } = await listEndpoints(services.db, tenant, { limit: 200 });
    const rows: Html[] = [];
    for (const [index, view] of (await endpointStates(visit, data)).entries())
      rows.push(row(visit, view, await services.activity.lastDay(data[index]?.key ?? 0)));
    const none = inPlan
      ? emptyState(
          'hook',
          'No endpoints yet',
          'An endpoint is a URL on your server. We post each event that you pick to it, signed, and try again if it fails.',
          add,
        )
      : emptyState(
          'hook',
          "Your plan doesn't include webhooks",
          'They come with the growth and enterprise plans.',
        );
    return {
      ...heading,
      actions: rows.length > 0 && add,
      body: live('endpoints', plainCard(rows.length > 0 ? rows : none)),
    };
  },
};
