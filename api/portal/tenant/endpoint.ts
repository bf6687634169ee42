import type { EndpointView } from '../../../src/endpoints/endpoint-view.ts';
import { writeDuration } from '../../../src/input/amounts.ts';
import { count } from '../../../src/input/words.ts';
import { listDeliveries } from '../../../src/log/find-deliveries.ts';
import { requireProfile } from '../../../src/operator-profiles/find-profiles.ts';
import type { Hour } from '../../../src/portal/activity.ts';
import type { Profile } from '../../../src/profiles/profile.ts';
import { senderLabel } from '../../../src/sources/source-profiles.ts';
import { type Page, READ, type TenantVisit } from '../page.ts';
import { chart, totals } from '../ui/chart.ts';
import { type Content, type Html, html, withQuery } from '../ui/html.ts';
import { jsonBlock, textBlock } from '../ui/json-view.ts';
import {
  card,
  chips,
  copyable,
  emptyState,
  facts,
  figures,
  linkButton,
  live,
  NONE,
  plainCard,
  postButton,
} from '../ui/parts.ts';
import { moment } from '../ui/times.ts';
import { credentialFacts } from '../words/credential-words.ts';
import { type EndpointState, figureOf } from '../words/endpoint-words.ts';
import { historyLink } from './audit-log.ts';
import { deliveryTable } from './delivery-log.ts';
import {
  endpointStates,
  healthBadge,
  namedEndpoint,
  shortUrl,
  sourceLink,
  whatIsAmiss,
} from './endpoint-parts.ts';

function health(endpoint: EndpointView, hours: Hour[]): Html {
  const { consecutiveFailures, failureLimit } = endpoint;
  const { succeeded, failed } = totals(hours);
  // Rounded down, so that 100% means no failure at all.
  const rate = succeeded + failed ? `${Math.floor((1000 * succeeded) / (succeeded + failed)) / 10}%` : NONE;
  return plainCard([
    figures([
      ['Succeeded, last 24 h', count(succeeded)],
      ['Failed, last 24 h', count(failed)],
      ['Success rate', rate],
      ['Failures in a row', html`${consecutiveFailures} <small>of ${failureLimit}</small>`],
      ['Waiting', figureOf(endpoint, 'waitingDeliveries')],
    ]),
    chart(hours),
  ]);
}

async function settings(
  visit: TenantVisit,
  href: string,
  endpoint: EndpointView,
  profile: Profile | undefined,
): Promise<Content> {
  const { eventTypes, headers, retrySchedule, rateLimit, filter, ignoreChangesTo, transform, sourceId } =
    endpoint;
  return facts([
    ['ID', copyable(endpoint.id, "the endpoint's ID")],
    ['Source', await sourceLink(visit, sourceId)],
    ['Events', eventTypes.length > 0 ? chips(eventTypes) : "All of its source's"],
    [
      'Profile',
      profile
        ? html`${profile.definition.label} · <a href="${href}/verify">How to verify</a>`
        : await senderLabel(visit.services, endpoint.profile),
    ],
    ['Public key', endpoint.publicKey && copyable(endpoint.publicKey, 'the public key')],
    ['Headers', headers.length > 0 && chips(headers.map(({ name }) => name))],
    ...credentialFacts(endpoint, new Date()),
    ['Retries after', retrySchedule.map(writeDuration).join(', ') || 'No retries'],
    [
      'Pace',
      `Up to ${count(endpoint.maxConcurrency)} at once${rateLimit ? `, and ${rateLimit} a second` : ''}`,
    ],
    ['Order', endpoint.ordered ? 'In order, for each ordering key' : 'Unordered'],
    ['If failures switch it off', endpoint.autoResume ? 'We keep trying it for three days' : 'It stays off'],
    [
      'Filter',
      filter.text !== 'null' && html`<div class="boxed">${jsonBlock(visit, 'filter', filter.text)}</div>`,
    ],
    ['Ignores changes to', ignoreChangesTo && chips(ignoreChangesTo)],
    ['Transform', transform && html`<div class="boxed">${textBlock(visit, 'transform', transform)}</div>`],
    ['Content type', endpoint.contentType],
    ['Created', moment(endpoint.createdAt)],
  ]);
}

function management(href: string, endpoint: EndpointView, profile: Profile | undefined): Html {
  const secret = html`<div class="padded stack">
    <p class="soft">${endpoint.publicKey ? "It is a private key, which never leaves us. Your server checks each request's signature with the public key." : "Your server checks each request's signature with this secret. If it is lost or has leaked, rotate it."}</p>
    <div class="actions">${profile?.definition.secretIsToken && postButton(`${href}/token`, 'Show token')}${linkButton(`${href}/rotate`, 'Rotate secret')}</div></div>`;
  const backlog = html`<div class="padded stack">
    <p class="soft">Queue what it is still owed, send a time range once more, or give up what is waiting.</p>
    <div class="actions">${linkButton(`${href}/recover`, 'Recover events')}${linkButton(`${href}/replay`, 'Replay a range')}${linkButton(`${href}/abandon`, 'Abandon waiting')}</div></div>`;
  const switches = endpoint.isActive
    ? postButton(`${href}/switch-off`, 'Switch off')
    : [
        postButton(`${href}/switch-on`, 'Switch on only'),
        // Otherwise a probe, or the operator's recovery from an outage, may switch it on.
        endpoint.disabledBy === 'failures' && postButton(`${href}/switch-off`, 'Keep it off'),
      ];
  const stop = html`<div class="padded stack">
    <p class="soft">While it is off, new events are ${endpoint.ordered ? 'queued, as it delivers in order' : 'only noted, and can be recovered'}. Deleting is for good.</p>
    <div class="actions">${live('switch', html`<div class="actions">${switches}</div>`)}${linkButton(`${href}/delete`, 'Delete')}</div></div>`;
  return html`<div class="stack">${!endpoint.sourceId && card('Signing secret', secret)}${card('Backlog', backlog)}${card('Stop sending', stop)}</div>`;
}

export const endpointPage: Page = {
  path: '/endpoints/:id',
  section: 'Webhooks',
  needs: READ,
  async show(visit) {
    const { services, tenant, base, canWrite } = visit;
    const { endpoint, href } = await namedEndpoint(visit);
    const view = (await endpointStates(visit, [endpoint]))[0] as EndpointState;
    const { data } = await listDeliveries(services.db, tenant, { endpointId: view.id, limit: 8 });
    const log = visit.hrefOf(withQuery('/deliveries', { endpointId: view.id }));
    const recent = card(
      'Recent deliveries',
      data.length > 0
        ? deliveryTable(visit, data, () => view, 'Last error')
        : emptyState('send', 'Nothing sent yet', 'Deliveries appear here as events arrive.'),
      log && html`<a href="${log}">All deliveries</a>`,
    );
    const profile = view.sourceId ? undefined : await requireProfile(services, endpoint.profile);
    const canTest = tenant.environment === 'test' && !view.sourceId;
    const details = live(
      'settings',
      card('Settings', await settings(visit, href, view, profile), historyLink(visit, view.id)),
    );
    return {
      title: shortUrl(view.url),
      up: ['Webhooks', base],
      badge: healthBadge(view),
      lead: view.description,
      actions: canWrite && [
        live(
          'presses',
          html`<div class="actions">${[
            !view.sourceId && !view.suspended && postButton(`${href}/ping`, 'Ping'),
            !view.paused && postButton(`${href}/pause`, 'Pause'),
          ]}</div>`,
        ),
        canTest && linkButton(`${href}/test`, 'Send a test'),
        linkButton(`${href}/edit`, 'Edit'),
      ],
      body: [
        live('trouble', whatIsAmiss(visit, view)),
        live('health', health(view, await services.activity.lastDay(endpoint.key))),
        live('recent', recent),
        canWrite ? html`<div class="columns">${details}${management(href, view, profile)}</div>` : details,
      ],
    };
  },
};
