import type { WaitingReason } from '../../../src/log/backlog.ts';
import type { Visit } from '../page.ts';
import { type Content, type Html, html } from '../ui/html.ts';
import { badge } from '../ui/parts.ts';
import { WAITING_REASONS } from '../words/standing.ts';
import { environmentBadge, portalButton } from './open-portal.ts';

interface Owner {
  organizationId: string;
  organizationName: string;
  environment: string;
}

export const reasonBadge = (reason: WaitingReason): Html => badge(...WAITING_REASONS[reason]);

export function ownerLink({ base }: Visit, { organizationId, organizationName, environment }: Owner): Html {
  return html`${environmentBadge(environment)} <a class="row-link" href="${base}/organizations/${organizationId}"><bdi>${organizationName}</bdi></a>`;
}

/** The URL is shown whole, since a customer's often differ only at their ends. */
export function endpointCell(url: string | null, note: Content, owner?: Html): Html {
  return html`<div class="whole">${owner && html`<div>${owner}</div>`}<code>${url}</code>${note && html`<small>${note}</small>`}</div>`;
}

export function endpointButton(visit: Visit, tenantId: string, id: string): Html {
  return portalButton(visit, tenantId, 'Open endpoint', `/endpoints/${id}`);
}
