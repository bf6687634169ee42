import { MAX_ENDPOINTS } from '../../../src/endpoints/create-endpoint.ts';
import { Endpoint } from '../../../src/endpoints/endpoint-entities.ts';
import type { EndpointView } from '../../../src/endpoints/endpoint-view.ts';
import { findEndpoint } from '../../../src/endpoints/find-endpoints.ts';
import type { TenantVisit, View } from '../page.ts';
import { type Content, type Html, html } from '../ui/html.ts';
import { badge, banner, counted, linkButton, postButton } from '../ui/parts.ts';
import { moment, relative } from '../ui/times.ts';

export const shortUrl = (url: string): string => url.replace(/^https:\/\//, '');

export const endpointHref = ({ base }: TenantVisit, id: string): string => `${base}/endpoints/${id}`;

/** The endpoint that the path names, and the way back to its page. */
export async function namedEndpoint(
  visit: TenantVisit,
): Promise<{ endpoint: Endpoint; href: string; up: View['up'] }> {
  const endpoint = await findEndpoint(visit.services.db, visit.tenant, visit.params.id);
  const href = endpointHref(visit, endpoint.id);
  return { endpoint, href, up: [shortUrl(endpoint.url), href] };
}

export async function whyNoNewEndpoint({
  services,
  tenant,
  organization,
}: TenantVisit): Promise<string | false> {
  if (organization.plan === 'starter') return 'Adding an endpoint needs the growth or enterprise plan.';
  const endpoints = await services.db.em.count(Endpoint, { tenantKey: tenant.key, deletedAt: null });
  return (
    endpoints >= MAX_ENDPOINTS &&
    `You can have at most ${MAX_ENDPOINTS} endpoints. Delete one to add another.`
  );
}

export interface EndpointNames {
  /** Each living endpoint's id, and its URL for people. */
  urls: Map<string, string>;
  link(id: string): Html;
}

export async function endpointNames(visit: TenantVisit): Promise<EndpointNames> {
  const where = { tenantKey: visit.tenant.key, deletedAt: null };
  const endpoints = await visit.services.db.em.find(Endpoint, where, {
    fields: ['id', 'url'],
    orderBy: { key: 'desc' },
  });
  const urls = new Map(endpoints.map(({ id, url }) => [id, shortUrl(url)]));
  const link = (id: string): Html =>
    urls.has(id)
      ? html`<a href="${endpointHref(visit, id)}">${urls.get(id)}</a>`
      : html`<span class="soft">A deleted endpoint</span>`;
  return { urls, link };
}

export function healthBadge({
  isActive,
  paused,
  heldUntil,
  recovering,
  consecutiveFailures,
}: EndpointView): Html {
  if (!isActive) return badge('bad', 'Off', 'cross');
  if (paused) return badge('quiet', 'Paused', 'pause');
  if (heldUntil) return badge('info', 'On hold', 'clock');
  if (consecutiveFailures > 0) return badge('warn', 'Failing', 'warning');
  return recovering ? badge('info', 'Recovering', 'replay') : badge('good', 'Active', 'check');
}

export const WHY_HELD = 'Your server answered 429 and asked us to wait.';

/** What is wrong with an endpoint, if anything. */
export function trouble(visit: TenantVisit, endpoint: EndpointView): Content {
  const { expiredEvents } = endpoint;
  return [
    failures(visit, endpoint),
    hold(visit, endpoint),
    expiredEvents > 0 &&
      html`<p class="last-error"><strong>Expired:</strong> ${counted(expiredEvents, 'missed event was', 'missed events were')} not recovered in time, and can no longer be sent.</p>`,
  ];
}

function hold(visit: TenantVisit, { id, isActive, heldUntil }: EndpointView): Content {
  if (!heldUntil) return null;
  const ending = isActive
    ? 'To end the hold sooner, recover the endpoint or retry a failed delivery.'
    : 'To end the hold sooner, switch the endpoint on and recover it.';
  return banner(
    'info',
    html`On hold until ${moment(heldUntil)}`,
    `${WHY_HELD} Nothing is sent meanwhile. ${ending}`,
    isActive && visit.canWrite && linkButton(`${endpointHref(visit, id)}/recover`, 'Recover events'),
  );
}

/** Its failures and what it has missed, with the one button that mends them. */
function failures(visit: TenantVisit, endpoint: EndpointView): Content {
  const { isActive, disabledAt, disabledReason, lastError, missedEvents, nextProbeAt } = endpoint;
  const button = (label: string, style: 'primary' | ''): Content =>
    visit.canWrite && postButton(`${endpointHref(visit, endpoint.id)}/resume`, label, style);
  const missed = missedEvents > 0 && `It has missed ${counted(missedEvents, 'event')}.`;
  if (!isActive) {
    const error = lastError && !disabledReason?.includes(lastError) && html`Last error: ${lastError} `;
    const probe = nextProbeAt && html` We try it again by ourselves ${relative(nextProbeAt)}.`;
    const title = html`Switched off ${disabledAt && relative(disabledAt)}${missed && `. ${missed}`}`;
    return banner(
      'bad',
      title,
      html`${disabledReason} ${error}${probe}`,
      button('Switch on and recover', 'primary'),
    );
  }
  return [
    endpoint.consecutiveFailures > 0 &&
      lastError &&
      html`<p class="last-error"><strong>Last error:</strong> ${lastError}</p>`,
    missed &&
      !endpoint.recovering &&
      banner(
        'warn',
        missed,
        'Recovering sends what arrived while it was off, its waiting retries, and what ran out of attempts.',
        button('Recover', ''),
      ),
  ];
}
