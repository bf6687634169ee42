import { Endpoint } from '../../../src/endpoints/endpoint-entities.ts';
import { writeDuration } from '../../../src/input/amounts.ts';
import { count, counted } from '../../../src/input/words.ts';
import { hoursInWords } from '../../../src/sources/business-hours.ts';
import { findSource, listSources } from '../../../src/sources/find-sources.ts';
import { senderLabel } from '../../../src/sources/source-profiles.ts';
import {
  listRefusals,
  type RefusalView,
  type SourceView,
  showSource,
  showSources,
} from '../../../src/sources/source-view.ts';
import { type Page, READ } from '../page.ts';
import { type Html, html } from '../ui/html.ts';
import {
  addButton,
  badge,
  banner,
  card,
  chips,
  copyable,
  emptyState,
  facts,
  linkButton,
  live,
  plainCard,
} from '../ui/parts.ts';
import { table } from '../ui/table.ts';
import { moment, relative } from '../ui/times.ts';
import { sourceWords } from '../words/source-words.ts';
import { historyLink } from './audit-log.ts';
import { endpointLink, endpointStates, healthBadge, whyNoNewEndpoint } from './endpoint-parts.ts';
import { whyNoNewSource } from './source-form.ts';

const stateBadge = (source: SourceView): Html => badge(...sourceWords(source).label);

const notKept = ({ refusedRequests, droppedRequests }: SourceView): number =>
  refusedRequests + droppedRequests;

function refusalTable(refusals: RefusalView[]): Html {
  return table(refusals, [
    ['Came', ({ at }) => html`<span class="soft">${moment(at)}</span>`],
    ['Reason', ({ reason }) => html`<span class="wrapping">${reason}</span>`, 'main'],
    ['Answer', ({ status }) => status, 'number'],
  ]);
}

export const sourcePages: Page[] = [
  {
    path: '/sources',
    section: 'Sources',
    needs: READ,
    async show(visit) {
      const { services, tenant, base, canWrite } = visit;
      const { data } = await listSources(services.db, tenant, { limit: 200 });
      const add = canWrite && addButton(`${base}/new-source`, 'Add source', await whyNoNewSource(visit));
      const labels = await Promise.all(data.map(({ profile }) => senderLabel(services, profile)));
      const views = await showSources(services, data);
      const rows = table(views, [
        [
          'Source',
          ({ id, name }) => html`<a class="row-link" href="${base}/sources/${id}">${name}</a>`,
          'main',
        ],
        ['State', stateBadge],
        ['Sender', (source) => labels[views.indexOf(source)]],
        ['Refused', (source) => count(notKept(source)), 'number'],
        ['Last event', ({ lastEventAt }) => (lastEventAt ? relative(lastEventAt) : 'None'), 'number'],
      ]);
      const none = emptyState(
        'inbox',
        'No sources yet',
        "Point another service's webhooks at a source. We verify and keep them, and pass them on to your endpoints with retries.",
        add,
      );
      return {
        title: 'Sources',
        lead: "URLs that receive someone else's webhooks for you.",
        actions: data.length > 0 && add,
        body: live('sources', plainCard(data.length > 0 ? rows : none)),
      };
    },
  },
  {
    path: '/sources/:uuid',
    section: 'Sources',
    needs: READ,
    async show(visit) {
      const { services, tenant, params, base, canWrite } = visit;
      const stored = await findSource(services.db, tenant, params.uuid);
      const source = await showSource(services, stored);
      const refusals = await listRefusals(services.db, stored);
      const { explanation } = sourceWords(source);
      const { lastEventAt, lastRefusedAt, heldRequests, droppedRequests, expectEventsEvery } = source;
      const { secretOverlapUntil, expectEventsDuring, subjectsFrom } = source;
      const href = `${base}/sources/${source.id}`;
      const endpoints = await services.db.em.find(Endpoint, {
        tenantKey: tenant.key,
        sourceKey: stored.key,
        deletedAt: null,
      });
      const details = facts([
        ['URL', copyable(source.url, "the source's URL")],
        ['Sender', await senderLabel(services, stored.profile)],
        ['Old secret works until', secretOverlapUntil && moment(secretOverlapUntil)],
        ['Last event', lastEventAt ? relative(lastEventAt) : 'None'],
        [
          'Refused',
          html`${counted(notKept(source), 'request')}${lastRefusedAt && html`, the last ${relative(lastRefusedAt)}. ${source.lastRefusedReason}`}`,
        ],
        ['Held', heldRequests > 0 && `${counted(heldRequests, 'request')}, until a secret verifies them`],
        [
          'Dropped',
          droppedRequests > 0 &&
            `${counted(droppedRequests, 'request')} of those came before there was a secret`,
        ],
        ['Alerts if silent for', expectEventsEvery && writeDuration(expectEventsEvery)],
        ['Hours that count', expectEventsDuring && hoursInWords(expectEventsDuring)],
        ['Subjects from', subjectsFrom.length > 0 && chips(subjectsFrom)],
        ['Created', moment(source.createdAt)],
      ]);
      const behind =
        endpoints.length > 0
          ? table(await endpointStates(visit, endpoints), [
              [
                'URL',
                ({ id, url }) =>
                  endpointLink(visit, { endpointId: id, endpointUrl: url, endpointDeleted: false }),
                'main',
              ],
              ['State', healthBadge],
            ])
          : emptyState(
              'hook',
              'No endpoint gets these events yet',
              "An endpoint behind a source gets the original bytes, signed afresh with the sender's secret.",
            );
      return {
        title: source.name,
        up: ['Sources', `${base}/sources`],
        badge: stateBadge(source),
        actions: canWrite && [linkButton(`${href}/delete`, 'Delete'), linkButton(`${href}/edit`, 'Edit')],
        body: live('source', [
          explanation &&
            banner(
              explanation.tone,
              explanation.title,
              explanation.detail,
              canWrite && explanation.offer && linkButton(`${href}/edit`, explanation.offer, 'primary'),
            ),
          card('Details', details, historyLink(visit, source.id)),
          card(
            'Endpoints',
            behind,
            canWrite &&
              addButton(`${href}/new-endpoint`, 'Add endpoint', await whyNoNewEndpoint(visit), 'small'),
          ),
          refusals.length > 0 &&
            card(
              refusals.length < notKept(source) ? 'Latest refusals' : 'Refusals',
              refusalTable(refusals),
              canWrite && html`<a href="${href}/edit#check">Check a request</a>`,
            ),
        ]),
      };
    },
  },
];
