import { z } from 'zod';
import { notFound, Refusal } from '../../../src/errors/refusal.ts';
import { parseInput } from '../../../src/input/parse-input.ts';
import { count, counted } from '../../../src/input/words.ts';
import type { Attempt } from '../../../src/log/delivery-entities.ts';
import { listAttempts } from '../../../src/log/find-deliveries.ts';
import { attemptId, readRequest, type SentRequest } from '../../../src/log/read-request.ts';
import { type Page, READ, type TenantVisit } from '../page.ts';
import { bytesBlock, downloadBytes } from '../ui/bytes-view.ts';
import { type Content, html, withQuery } from '../ui/html.ts';
import { codeBlock } from '../ui/json-view.ts';
import { card, cardNote, emptyState, facts, plainCard } from '../ui/parts.ts';
import { headerLines } from '../ui/request-view.ts';
import { moment } from '../ui/times.ts';
import { attemptName, CAUSES, cutNote, outcomeOf } from '../words/delivery-words.ts';

const whichAttempt = z.object({ attempt: attemptId.transform(Number).optional() });

export const requestHref = ({ base }: TenantVisit, { deliveryId, key }: Attempt, download?: 'body'): string =>
  withQuery(`${base}/deliveries/${deliveryId}/request`, { attempt: String(key), download });

/** Nothing, if no text of it is kept. */
export function answerBlock(attempt: Attempt): Content {
  return attempt.responseBody && [codeBlock(attempt.responseBody), cardNote(cutNote(attempt))];
}

function requestCards(visit: TenantVisit, attempt: Attempt, { headers, body }: SentRequest): Content {
  const download = html`<a href="${requestHref(visit, attempt, 'body')}">Download ${counted(body.length, 'byte')}</a>`;
  return [
    card('Headers', [
      codeBlock(headerLines(headers)),
      cardNote('The log keeps no signature or token, and no value of your own headers.'),
    ]),
    card('Body', bytesBlock(visit, body, headers['content-type']), download),
  ];
}

function whyNone(error: unknown): string {
  if (error instanceof Refusal && (error.kind === 'gone' || error.kind === 'conflict')) return error.message;
  throw error;
}

/** One attempt's request, or the latest's. */
export const sentRequestPage: Page = {
  path: '/deliveries/:uuid/request',
  section: 'Deliveries',
  needs: READ,
  showsPayload: true,
  async show(visit) {
    const { services, tenant, params, form, base } = visit;
    const { attempt: key } = parseInput(whichAttempt, { attempt: form.text('attempt') });
    const cursor = key === undefined ? undefined : key + 1;
    const [attempt] = (await listAttempts(services.db, tenant, params.uuid, { limit: 1, cursor })).data;
    if (key !== undefined && attempt?.key !== key) throw notFound('attempt');
    const up: [string, string] = ['The delivery', `${base}/deliveries/${params.uuid}`];
    const noRequest = (why: string): Content =>
      plainCard(emptyState('send', 'There is no request to show', why));
    if (!attempt) return { title: 'Request', up, body: noRequest('No attempt has ended yet.') };

    const request = await readRequest(services.db, tenant, params.uuid, attempt.key).catch(whyNone);
    const isKept = typeof request !== 'string';
    if (isKept && form.text('download') === 'body')
      return downloadBytes(visit, `request-${attempt.key}`, request.body);
    const details = facts([
      ['URL', isKept && html`<code>${request.url}</code>`],
      ['Cause', attempt.cause && CAUSES[attempt.cause]],
      ['Began', moment(attempt.startedAt)],
      ['Took', `${count(attempt.durationMs)} ms`],
      ['Address', attempt.address],
      ['Result', outcomeOf(attempt)],
      ['Error', attempt.error],
    ]);
    const answer = answerBlock(attempt);
    return {
      title: `${attemptName(attempt)}: the request`,
      up,
      lead:
        isKept &&
        (attempt.responseStatus
          ? 'As it went out, whatever has changed since.'
          : 'As it was made ready. No answer came, so it may not have reached your server.'),
      body: html`<div class="columns even"><div class="stack">${isKept ? requestCards(visit, attempt, request) : noRequest(request)}</div>
        <div class="stack">${card('Details', details)}${answer && card("Your server's answer", answer)}</div></div>`,
    };
  },
};
