import type { EndpointView } from '../../../src/endpoints/endpoint-view.ts';
import { THRESHOLDS } from '../../../src/engine/engine.ts';
import { type Content, html } from '../ui/html.ts';
import { chips } from '../ui/parts.ts';
import { moment, relative } from '../ui/times.ts';
import type { Banner } from './standing.ts';

type Certificate = NonNullable<EndpointView['clientCertificate']>;

function certificateWords({ subject, expiresAt }: Certificate, now: Date): Content {
  return html`<div><bdi class="wrapping">${subject}</bdi> <span class="soft">It ${expiresAt > now ? 'expires' : 'expired'} ${moment(expiresAt)}</span></div>`;
}

/** Rows for an endpoint's settings. */
export function credentialFacts(
  { oauth2, clientCertificate, trustedCertificate }: EndpointView,
  now: Date,
): [label: string, value: Content][] {
  const place = oauth2?.credentialsIn === 'body' ? 'the body' : 'a Basic header';
  return [
    ['OAuth token URL', oauth2 && html`<code class="wrapping">${oauth2.tokenUrl}</code>`],
    ['OAuth client', oauth2 && html`<code>${oauth2.clientId}</code>, sent in ${place}`],
    ['OAuth scopes', oauth2 && oauth2.scopes.length > 0 && chips(oauth2.scopes)],
    ['OAuth audience', oauth2?.audience && html`<code class="wrapping">${oauth2.audience}</code>`],
    ['Client certificate', clientCertificate && certificateWords(clientCertificate, now)],
    ['Also trusts', trustedCertificate?.map((certificate) => certificateWords(certificate, now))],
  ];
}

/** From the time of the mail about it. */
export function expiryBanner({ expiresAt }: Certificate, now: Date): Banner | null {
  if (expiresAt.getTime() - now.getTime() > THRESHOLDS.CERTIFICATE_WARNING_MS) return null;
  const isOver = expiresAt <= now;
  return {
    tone: isOver ? 'bad' : 'warn',
    title: html`Its client certificate ${isOver ? 'expired' : 'expires'} ${relative(expiresAt)}`,
    detail: 'A server that checks it refuses an expired one. Edit the endpoint, and enter a renewed one.',
  };
}
