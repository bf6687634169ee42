import { notFound } from '../../../src/errors/refusal.ts';
import { StoredEvent } from '../../../src/events/event-entity.ts';
import { count } from '../../../src/input/words.ts';
import type { Attempt, LoggedDelivery } from '../../../src/log/delivery-entities.ts';
import { type EventView, showEvents } from '../../../src/log/event-view.ts';
import { findDelivery, listAttempts } from '../../../src/log/find-deliveries.ts';
import { WHY_NO_REQUEST } from '../../../src/log/read-request.ts';
import { resendDelivery } from '../../../src/log/resend-delivery.ts';
import { type Page, READ, READ_WRITE, type TenantVisit, type View } from '../page.ts';
import { type Content, type Html, html } from '../ui/html.ts';
import { icon } from '../ui/icons.ts';
import { jsonBlock } from '../ui/json-view.ts';
import { card, copyable, facts, linkIfShown, live, postButton } from '../ui/parts.ts';
import { moment } from '../ui/times.ts';
import {
  attemptName,
  CAUSES,
  type Destination,
  hasSucceeded,
  outcomeOf,
  resendsOffered,
  whatComesNext,
} from '../words/delivery-words.ts';
import { statusBadge } from './delivery-log.ts';
import { afterPress, endpointHref, endpointLink, endpointNames } from './endpoint-parts.ts';
import { erasedCard, eventPlace } from './events.ts';
import { answerBlock, requestHref, sentRequestPage } from './sent-request.ts';

const ATTEMPTS_SHOWN = 200;

function attemptEntry(visit: TenantVisit, attempt: Attempt): Html {
  const { key, cause, url, request, startedAt, durationMs, address, error } = attempt;
  const [tone, picture] = hasSucceeded(attempt) ? (['good', 'check'] as const) : (['bad', 'cross'] as const);
  const sent =
    request === 'kept'
      ? html`<code class="soft">${url}</code><a class="request" href="${requestHref(visit, attempt)}">See the request</a>`
      : html`<small>${WHY_NO_REQUEST[request]}</small>`;
  const answer = answerBlock(attempt);
  return html`<li id="attempt-${key}" class="${tone}">${icon(picture)}
    <strong>${attemptName(attempt)} · ${outcomeOf(attempt)}</strong>
    <small>${cause && `${CAUSES[cause]} · `}${moment(startedAt)} · ${count(durationMs)} ms${address && ` · ${address}`}</small>
    ${error && html`<p>${error}</p>`}${sent}
    ${answer && html`<details id="answer-${key}" class="boxed" ${error && 'open'}><summary>Your server's answer</summary>${answer}</details>`}
  </li>`;
}

async function timeline(visit: TenantVisit, delivery: LoggedDelivery, to: Destination): Promise<Content> {
  const { data, nextCursor } = await listAttempts(visit.services.db, visit.tenant, delivery.id, {
    limit: ATTEMPTS_SHOWN,
  });
  const next = whatComesNext(delivery, to, new Date()).map(
    ({ tone, title, detail }) =>
      html`<li class="${tone}">${icon('clock')}<strong>${title}</strong><small>${detail}</small></li>`,
  );
  const isUntried = data.length === 0 && delivery.status === 'pending';
  return html`<ol class="timeline">${next}${data.map((attempt) => attemptEntry(visit, attempt))}
    <li id="queued" class="quiet">${icon('inbox')}<strong>Queued</strong><small>${moment(delivery.createdAt)}${isUntried && ' · Nothing has been sent yet.'}</small></li></ol>
    ${nextCursor && html`<p class="card-note">These are the latest ${ATTEMPTS_SHOWN} attempts. The API lists them all.</p>`}`;
}

function buttons(visit: TenantVisit, delivery: LoggedDelivery, to: Destination): Content {
  const href = `${visit.base}/deliveries/${delivery.id}`;
  if (delivery.isPing)
    return (
      to && !to.suspended && postButton(`${endpointHref(visit, delivery.endpointId)}/ping`, 'Ping again')
    );
  return resendsOffered(delivery, to).map((how) =>
    how === 'replay'
      ? postButton(`${href}/replay`, [icon('replay'), 'Replay'])
      : postButton(`${href}/retry`, 'Retry now', 'primary'),
  );
}

function dataCard(visit: TenantVisit, { erased, data }: EventView): Html {
  if (erased) return erasedCard();
  return card("The event's data", [
    jsonBlock(visit, 'data', data.text),
    html`<p class="card-note">As we received it. Each attempt leads to the request that was made of it.</p>`,
  ]);
}

async function showDelivery(visit: TenantVisit): Promise<View> {
  const { services, tenant, params, base, canWrite, http } = visit;
  const delivery = await findDelivery(services.db, tenant, params.uuid);
  const stored = await services.db.em.findOne(StoredEvent, delivery.eventKey);
  if (!stored) throw notFound('delivery');
  const [event] = (await showEvents(services.db, tenant, [stored])) as [EventView];
  const to = (await endpointNames(visit)).destination(delivery);
  const details = facts([
    ['Endpoint', endpointLink(visit, delivery)],
    ['Event', linkIfShown(visit.hrefOf(eventPlace(event)), html`<code>${event.id}</code>`)],
    ['Received', moment(delivery.receivedAt)],
    ['Delivery ID', copyable(delivery.id, "the delivery's ID")],
  ]);
  // A self-refresh leaves the data alone.
  const data = !http.req.header('x-refresh') && dataCard(visit, event);
  return {
    title: delivery.eventType,
    up: ['Deliveries', `${base}/deliveries`],
    badge: statusBadge(delivery.status),
    lead:
      delivery.isPing &&
      'A ping has one attempt. It goes even while the endpoint is off or paused, and changes nothing there.',
    actions: live('resend', html`<div class="actions">${canWrite && buttons(visit, delivery, to)}</div>`),
    body: html`<div class="columns even">${live('attempts', card('Attempts', await timeline(visit, delivery, to)))}<div class="stack">${live('details', card('Details', details))}${data}</div></div>`,
  };
}

function resendPage(how: 'replay' | 'retry', done: string): Page {
  return {
    path: `/deliveries/:uuid/${how}`,
    section: 'Deliveries',
    needs: READ_WRITE,
    async submit(visit) {
      const { context, tenant, params, base } = visit;
      const { id, endpointKey } = await findDelivery(context.db, tenant, params.uuid);
      await resendDelivery(context, id, how);
      return { to: `${base}/deliveries/${id}`, flash: { text: await afterPress(visit, endpointKey, done) } };
    },
  };
}

export const deliveryPages: Page[] = [
  { path: '/deliveries/:uuid', section: 'Deliveries', needs: READ, showsPayload: true, show: showDelivery },
  sentRequestPage,
  resendPage('replay', 'It is queued again, with a fresh set of attempts.'),
  resendPage('retry', 'Its next attempt was brought forward.'),
];
