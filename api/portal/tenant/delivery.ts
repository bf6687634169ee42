import { Gate } from '../../../src/engine/engine.ts';
import { notFound } from '../../../src/errors/refusal.ts';
import { StoredEvent } from '../../../src/events/event-entity.ts';
import { type Attempt, type LoggedDelivery, OWN_TROUBLE } from '../../../src/log/delivery-entities.ts';
import { type EventView, showEvents } from '../../../src/log/event-view.ts';
import { findDelivery, listAttempts } from '../../../src/log/find-deliveries.ts';
import { readRequest, WHY_NO_REQUEST } from '../../../src/log/read-request.ts';
import { resendDelivery } from '../../../src/log/resend-delivery.ts';
import { type Page, READ, READ_WRITE, type TenantVisit } from '../page.ts';
import { type Content, type Html, html } from '../ui/html.ts';
import { icon } from '../ui/icons.ts';
import { codeBlock, jsonBlock } from '../ui/json-view.ts';
import { card, copyable, count, facts, live, postButton } from '../ui/parts.ts';
import { moment, relative } from '../ui/times.ts';
import { statusBadge } from './delivery-log.ts';
import { endpointNames, WHY_HELD } from './endpoint-parts.ts';
import { erasedCard, eventHref } from './events.ts';

const ATTEMPTS_SHOWN = 200;

function attemptEntry({
  key,
  number,
  probe,
  startedAt,
  durationMs,
  address,
  responseStatus,
  responseBody,
  error,
}: Attempt): Html {
  // An erasure clears the error, so the status has to tell.
  const succeeded = Math.floor((responseStatus ?? 0) / 100) === 2;
  return html`<li id="attempt-${key}" class="${succeeded ? 'good' : 'bad'}">${icon(succeeded ? 'check' : 'cross')}
    <strong>${probe ? 'Probe' : `Attempt ${number}`} · ${responseStatus ? `HTTP ${responseStatus}` : 'No answer'}</strong>
    <small>${moment(startedAt)} · ${count(durationMs)} ms${address && ` · ${address}`}</small>
    ${error && html`<p>${error}</p>`}
    ${responseBody && html`<details id="answer-${key}" class="boxed" ${error && 'open'}><summary>Your server's answer</summary>${codeBlock(responseBody)}</details>`}
  </li>`;
}

/** What happens next, at the top of the timeline. */
function nextEntry({ status, nextAttemptAt, lastError }: LoggedDelivery, gate: Gate | null): Content {
  const entry = (title: Content, detail: Content): Html =>
    html`<li id="next" class="info">${icon('clock')}<strong>${title}</strong><small>${detail}</small></li>`;
  if (status === 'delivered' || status === 'abandoned') return null;
  if (status === 'delivering') return entry('Sending now', 'Your server has ten seconds to answer.');
  const obstacle = gate?.suspended
    ? 'the account is suspended'
    : !gate?.active
      ? 'the endpoint is off'
      : gate.paused && 'the endpoint is paused';
  // It is no attempt, so nothing else in the timeline tells of it.
  const ownTrouble =
    lastError === OWN_TROUBLE &&
    html`<li id="own-trouble" class="info">${icon('warning')}<strong>Delayed on our side</strong><small>${OWN_TROUBLE}</small></li>`;
  if (obstacle)
    return [entry('Waiting', `Nothing is sent while ${obstacle}, and no attempt is used up.`), ownTrouble];
  const heldUntil = gate?.heldUntil;
  if (heldUntil && heldUntil > new Date() && !(nextAttemptAt && nextAttemptAt > heldUntil)) {
    const title = html`Waiting: the endpoint is on hold until ${moment(heldUntil)}`;
    const ending = `${status === 'failed' ? 'Retrying now, or recovering the endpoint,' : 'Recovering the endpoint'} ends the hold.`;
    return [entry(title, `${WHY_HELD} ${ending}`), ownTrouble];
  }
  if (ownTrouble) return ownTrouble;
  return nextAttemptAt && nextAttemptAt > new Date()
    ? entry(html`Next retry ${relative(nextAttemptAt)}`, moment(nextAttemptAt))
    : entry('Waiting for its turn', 'It is sent as soon as the endpoint has room.');
}

async function latestBody({ services: { db }, tenant }: TenantVisit, id: string): Promise<string> {
  const [latest] = (await listAttempts(db, tenant, id, { limit: 1 })).data;
  if (!latest) throw notFound('attempt');
  return (await readRequest(db, tenant, id, latest.key)).body.toString();
}

async function bodyCard(visit: TenantVisit, { id, erased }: LoggedDelivery, latest?: Attempt): Promise<Html> {
  if (erased) return erasedCard();
  const note = (text: string): Html => html`<p class="card-note">${text}</p>`;
  if (!latest) return card('Request body', note('Nothing has been sent yet.'));
  if (latest.request !== 'kept') return card('Request body', note(WHY_NO_REQUEST[latest.request]));
  return card(
    'Request body',
    [
      jsonBlock(visit, 'body', await latestBody(visit, id)),
      note('As the latest attempt sent it, indented for reading.'),
    ],
    html`<a href="${visit.base}/deliveries/${id}/body">Exact bytes</a>`,
  );
}

function resendPage(how: 'replay' | 'retry', text: string): Page {
  return {
    path: `/deliveries/:uuid/${how}`,
    section: 'Deliveries',
    needs: READ_WRITE,
    async submit({ context, params, base }) {
      await resendDelivery(context, params.uuid, how);
      return { to: `${base}/deliveries/${params.uuid}`, flash: { text } };
    },
  };
}

export const deliveryPages: Page[] = [
  {
    path: '/deliveries/:uuid',
    section: 'Deliveries',
    needs: READ,
    showsPayload: true,
    async show(visit) {
      const {
        services: { db },
        tenant,
        params,
        base,
        canWrite,
        http,
      } = visit;
      const delivery = await findDelivery(db, tenant, params.uuid);
      const { id, status, endpointId, eventId, eventType, createdAt } = delivery;
      const stored = await db.em.findOne(StoredEvent, delivery.eventKey);
      if (!stored) throw notFound('delivery');
      const [event] = (await showEvents(db, tenant, [stored])) as [EventView];
      const attempts = await listAttempts(db, tenant, id, { limit: ATTEMPTS_SHOWN });
      const gate = await db.em.findOne(Gate, delivery.endpointKey);
      const endpoints = await endpointNames(visit);
      const href = `${base}/deliveries/${id}`;
      const canResend =
        canWrite && endpoints.urls.has(endpointId) && status !== 'delivering' && !event.erased;
      const timeline = html`<ol class="timeline">${nextEntry(delivery, gate)}${attempts.data.map(attemptEntry)}
        <li id="queued" class="quiet">${icon('inbox')}<strong>Queued</strong><small>${moment(createdAt)}</small></li></ol>
        ${attempts.nextCursor && html`<p class="card-note">These are the latest ${ATTEMPTS_SHOWN} attempts. The API lists them all.</p>`}`;
      const details = facts([
        ['Endpoint', endpoints.link(endpointId)],
        ['Event', html`<a href="${eventHref(visit, event)}"><code>${eventId}</code></a>`],
        ['Delivery ID', copyable(id, "the delivery's ID")],
      ]);
      // A self-refresh leaves the body alone, so it needn't be read again.
      const body = !http.req.header('x-refresh') && (await bodyCard(visit, delivery, attempts.data[0]));
      return {
        title: eventType,
        up: ['Deliveries', `${base}/deliveries`],
        badge: statusBadge(status),
        actions: live(
          'resend',
          html`<div class="actions">${
            canResend && [
              postButton(`${href}/replay`, [icon('replay'), 'Replay']),
              status === 'failed' && postButton(`${href}/retry`, 'Retry now', 'primary'),
            ]
          }</div>`,
        ),
        body: html`<div class="columns even">${live('attempts', card('Attempts', timeline))}<div class="stack">${card('Details', details)}${body}</div></div>`,
      };
    },
  },
  {
    path: '/deliveries/:uuid/body',
    section: 'Deliveries',
    needs: READ,
    showsPayload: true,
    show: async (visit) => visit.http.text(await latestBody(visit, visit.params.uuid)),
  },
  resendPage('replay', 'It is queued again, with a fresh set of attempts.'),
  resendPage('retry', 'The next attempt is queued now.'),
];
