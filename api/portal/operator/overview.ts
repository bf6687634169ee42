import {
  type AdminEndpointView,
  adminEndpointQuery,
  listEndpointsInState,
} from '../../../src/endpoints/all-endpoints.ts';
import { type Overview, readOverview } from '../../../src/endpoints/overview.ts';
import { count, counted } from '../../../src/input/words.ts';
import { input } from '../forms/controls.ts';
import { plainWords } from '../forms/page-words.ts';
import { listing } from '../listing.ts';
import type { Page, Visit } from '../page.ts';
import { type Content, type Html, html, withQuery } from '../ui/html.ts';
import {
  atLeast,
  badge,
  banner,
  card,
  emptyState,
  figures,
  linkButton,
  live,
  NONE,
  plainCard,
} from '../ui/parts.ts';
import { table } from '../ui/table.ts';
import { moment, relative } from '../ui/times.ts';
import { endpointLabels, figureOf, KEPT_OFF_BY } from '../words/endpoint-words.ts';
import { backlogCard } from './backlog.ts';
import { endpointButton, endpointCell, ownerLink } from './endpoint-rows.ts';
import { recoveryHref } from './recover.ts';

const ENDPOINTS_SHOWN = 25;

type State = keyof Overview['endpoints'];

/** Unless one is picked, the first that has any endpoint is listed. */
const STATES: Record<State, { label: string; are: string; about: string }> = {
  off: { label: 'Off', are: 'switched off', about: 'By failures, by a 410 or by hand.' },
  owed: { label: 'Owed', are: 'owed events', about: 'Those that it missed, or that ran out of attempts.' },
  failing: { label: 'Failing', are: 'failing', about: 'That means on, with a last attempt that failed.' },
  paused: { label: 'Paused', are: 'paused', about: 'A pause makes deliveries wait until it ends.' },
};
const STATE_NAMES = Object.keys(STATES) as State[];

function totals(overview: Overview): Html {
  const { endpoints, organizations, owedEvents, waitingDeliveries, cappedCounts } = overview;
  return plainCard(
    figures([
      ['Endpoints off', count(endpoints.off)],
      ['Endpoints failing', count(endpoints.failing)],
      ['Events owed', atLeast(owedEvents, cappedCounts.includes('owedEvents'))],
      ['Deliveries waiting', atLeast(waitingDeliveries, cappedCounts.includes('waitingDeliveries'))],
      ['Organizations affected', count(organizations)],
    ]),
  );
}

function waveBanner({ base }: Visit, wave: Overview['switchOffs'][number]): Html {
  const { endpoints, organizations, firstAt, lastAt, troubleSince } = wave;
  return banner(
    'bad',
    `${count(endpoints)} endpoints of ${counted(organizations, 'organization')} were switched off by failures`,
    html`The first on ${moment(firstAt)}, the last on ${moment(lastAt)}. They are still off.`,
    linkButton(recoveryHref(base, troubleSince), 'Preview a recovery', 'primary'),
  );
}

function stateBadges(endpoint: AdminEndpointView): Html {
  return html`<div class="actions unwrapped">${endpointLabels(endpoint).map((label) => badge(...label))}</div>`;
}

function whyInTrouble({
  disabledBy,
  disabledReason,
  consecutiveFailures,
  lastError,
}: AdminEndpointView): Content {
  if (disabledBy) return `${plainWords(disabledReason ?? '')} ${KEPT_OFF_BY[disabledBy]}`;
  return consecutiveFailures > 0 && `${counted(consecutiveFailures, 'failure')} in a row. ${lastError ?? ''}`;
}

function endpointTable(visit: Visit, endpoints: AdminEndpointView[]): Html {
  const owed = ({ missedEvents, exhaustedEvents, cappedCounts }: AdminEndpointView): string =>
    atLeast(
      missedEvents + exhaustedEvents,
      cappedCounts.some((name) => name !== 'waitingDeliveries'),
    );
  return table(
    endpoints,
    [
      ['Endpoint', (row) => endpointCell(row.url, whyInTrouble(row), ownerLink(visit, row)), 'main'],
      ['State', stateBadges],
      ['Since', ({ since }) => (since ? relative(since) : NONE), 'number'],
      ['Owed', owed, 'number'],
      ['Waiting', (row) => figureOf(row, 'waitingDeliveries'), 'number'],
      ['Portal', ({ tenantId, id }) => endpointButton(visit, tenantId, id), 'number'],
    ],
    ({ tenantId, id }) => `${tenantId}/${id}`,
  );
}

async function endpointsCard(visit: Visit, counts: Overview['endpoints']): Promise<Html> {
  const { form, path, services } = visit;
  // In the form, so that the pager stays with this state when another gets its first endpoint.
  if (!form.text('state')) form.set('state', [STATE_NAMES.find((name) => counts[name] > 0) ?? 'off']);
  const { rows, show } = await listing(visit, {
    schema: adminEndpointQuery,
    find: (query) => listEndpointsInState(services.db, query),
    size: ENDPOINTS_SHOWN,
    filters: input({ name: 'state', label: 'State' }),
  });
  const picked = STATE_NAMES.find((name) => name === form.text('state'));
  const tabs = STATE_NAMES.map(
    (state) =>
      html`<a class="button small" href="${withQuery(path, { state })}" ${state === picked && html`aria-current="true"`}>${STATES[state].label} ${count(counts[state])}</a>`,
  );
  const none = picked && emptyState('check', `No endpoint is ${STATES[picked].are}`, STATES[picked].about);
  return card(
    picked ? `Endpoints that are ${STATES[picked].are}` : 'Endpoints',
    show(endpointTable(visit, rows), none),
    html`<nav class="actions" aria-label="State">${tabs}</nav>`,
  );
}

export const overviewPage: Page<Visit> = {
  path: '',
  section: 'Overview',
  needs: [],
  async show(visit) {
    const overview = await readOverview(visit.services.db);
    const waves = overview.switchOffs.filter(({ endpoints }) => endpoints > 1);
    return {
      title: 'Overview',
      lead: 'What is off, owed or waiting now, over all organizations.',
      actions: linkButton(recoveryHref(visit.base), 'Recover from an outage'),
      body: [
        live('totals', [totals(overview), waves.map((wave) => waveBanner(visit, wave))]),
        live('endpoints', await endpointsCard(visit, overview.endpoints)),
        live('backlog', await backlogCard(visit, overview.cappedCounts.includes('waitingDeliveries'))),
      ],
    };
  },
};
