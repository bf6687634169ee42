import { MAX_ENDPOINTS } from '../../../src/endpoints/create-endpoint.ts';
import { Endpoint } from '../../../src/endpoints/endpoint-entities.ts';
import { showEndpoints } from '../../../src/endpoints/endpoint-view.ts';
import { findEndpoint } from '../../../src/endpoints/find-endpoints.ts';
import { Gate } from '../../../src/engine/engine.ts';
import { ifAhead } from '../../../src/input/time.ts';
import { mayAddEndpoints } from '../../../src/organizations/organization-entities.ts';
import { Source } from '../../../src/sources/source-entities.ts';
import type { TenantVisit, View } from '../page.ts';
import { type Content, type Html, html } from '../ui/html.ts';
import { badge, banner, brief, linkButton, linkIfShown, postButton } from '../ui/parts.ts';
import type { Destination } from '../words/delivery-words.ts';
import {
  type EndpointOffer,
  type EndpointState,
  endpointBanners,
  endpointLabel,
  endpointRemarks,
} from '../words/endpoint-words.ts';
import { doneWords } from '../words/standing.ts';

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
  if (!mayAddEndpoints(organization)) return 'Adding an endpoint needs the growth or enterprise plan.';
  const endpoints = await services.db.em.count(Endpoint, { tenantKey: tenant.key, deletedAt: null });
  return (
    endpoints >= MAX_ENDPOINTS &&
    `You can have at most ${MAX_ENDPOINTS} endpoints. Delete one to add another.`
  );
}

function destinationOf({ suspended, active, paused, heldUntil, ordered }: Gate): Destination {
  return { suspended, isActive: active, paused, ordered, heldUntil: ifAhead(heldUntil) };
}

/** A flash for a button that has queued something, by the endpoint's state after it. */
export async function afterPress(
  { services }: TenantVisit,
  endpointKey: number,
  done: string,
): Promise<string> {
  const gate = await services.db.em.findOne(Gate, endpointKey);
  const standing = gate && destinationOf(gate);
  return standing ? doneWords(done, standing) : done;
}

/** A row that names an endpoint, whose id another may have taken since it was deleted. */
export interface Addressed {
  endpointId: string;
  endpointUrl?: string | null | undefined;
  endpointDeleted: boolean;
}

export function endpointText({ endpointUrl, endpointDeleted }: Addressed): string {
  if (!endpointUrl) return 'A deleted endpoint';
  return brief(shortUrl(endpointUrl)) + (endpointDeleted ? ' (deleted)' : '');
}

export function endpointLink(visit: TenantVisit, row: Addressed): Html {
  return row.endpointDeleted
    ? html`<span class="soft wrapping">${endpointText(row)}</span>`
    : html`<a class="wrapping" href="${endpointHref(visit, row.endpointId)}">${endpointText(row)}</a>`;
}

export interface EndpointNames {
  /** Each living endpoint's id, and its URL for people. */
  urls: Map<string, string>;
  destination(row: Pick<Addressed, 'endpointId'> & Partial<Addressed>): Destination;
  sourceKeyOf(id: string): number | undefined;
}

export async function endpointNames({ services: { db }, tenant }: TenantVisit): Promise<EndpointNames> {
  const endpoints = await db.em.find(
    Endpoint,
    { tenantKey: tenant.key, deletedAt: null },
    { fields: ['id', 'url', 'sourceKey'], orderBy: { key: 'desc' } },
  );
  const gates = await db.em.find(Gate, { endpointKey: { $in: endpoints.map(({ key }) => key) } });
  const byId = new Map(endpoints.map((endpoint) => [endpoint.id, endpoint]));
  return {
    urls: new Map(endpoints.map(({ id, url }) => [id, brief(shortUrl(url))])),
    destination({ endpointId, endpointDeleted }) {
      const gate = gates.find(({ endpointKey }) => endpointKey === byId.get(endpointId)?.key);
      return gate && !endpointDeleted ? destinationOf(gate) : undefined;
    },
    sourceKeyOf: (id) => byId.get(id)?.sourceKey,
  };
}

export async function endpointStates(
  { services: { db } }: TenantVisit,
  endpoints: Endpoint[],
): Promise<EndpointState[]> {
  const key = { $in: endpoints.map(({ sourceKey }) => sourceKey) };
  const deleted = await db.em.find(Source, { key, deletedAt: { $ne: null } }, { fields: ['id'] });
  const views = await showEndpoints(db, endpoints);
  return views.map((view) => ({ ...view, sourceDeleted: deleted.some(({ id }) => id === view.sourceId) }));
}

export async function sourceLink(
  { services, tenant, hrefOf }: TenantVisit,
  id: string | null,
): Promise<Content> {
  const source = id && (await services.db.em.findOne(Source, { tenantKey: tenant.key, id }));
  if (!source) return id;
  return source.deletedAt ? `${source.name} (deleted)` : linkIfShown(hrefOf(`/sources/${id}`), source.name);
}

export const healthBadge = (endpoint: EndpointState): Html => badge(...endpointLabel(endpoint));

const BUTTONS: Record<EndpointOffer, (href: string) => Html> = {
  'switch-on-and-recover': (href) => postButton(href, 'Switch on and recover', 'primary'),
  'recover-owed': (href) => postButton(href, 'Recover'),
  recover: (href) => linkButton(href, 'Recover events'),
  unpause: (href) => postButton(href, 'Resume'),
};

/** All that is out of the ordinary about an endpoint, each with its button. */
export function whatIsAmiss(visit: TenantVisit, endpoint: EndpointState): Content {
  const href = endpointHref(visit, endpoint.id);
  return [
    endpointRemarks(endpoint).map(
      ([subject, text]) => html`<p class="last-error"><strong>${subject}:</strong> ${text}</p>`,
    ),
    endpointBanners(endpoint, new Date()).map(({ tone, title, detail, offer }) =>
      banner(tone, title, detail, visit.canWrite && offer && BUTTONS[offer](`${href}/${offer}`)),
    ),
  ];
}
