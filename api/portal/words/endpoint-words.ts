import type { EndpointView } from '../../../src/endpoints/endpoint-view.ts';
import { counted, listed } from '../../../src/input/words.ts';
import { type Content, html } from '../ui/html.ts';
import { atLeast } from '../ui/parts.ts';
import { moment, relative } from '../ui/times.ts';
import { expiryBanner } from './credential-words.ts';
import { type Banner, type Label, OBSTACLES, obstaclesOf, type Standing, WHY_HELD } from './standing.ts';

export type EndpointState = EndpointView & { sourceDeleted: boolean };
export type EndpointOffer = 'switch-on-and-recover' | 'recover-owed' | 'recover' | 'unpause';
type Count = EndpointView['cappedCounts'][number];
type MaybeBanner = Banner<EndpointOffer> | false | null;

export const figureOf = (endpoint: Pick<EndpointView, Count | 'cappedCounts'>, name: Count): string =>
  atLeast(endpoint[name], endpoint.cappedCounts.includes(name));

function amountOf(endpoint: EndpointView, name: Count, one = 'event', many = 'events'): string {
  const figure = figureOf(endpoint, name);
  return `${figure} ${figure === '1' ? one : many}`;
}

type Labelled = Standing &
  Pick<EndpointState, 'consecutiveFailures' | 'recovering'> &
  Partial<Pick<EndpointState, 'replaying' | 'sourceDeleted'>>;

/** All that is true of it, the most telling first. */
export function endpointLabels(endpoint: Labelled): [Label, ...Label[]] {
  const labels: (Label | false | undefined)[] = [
    ...obstaclesOf(endpoint).map((obstacle) => OBSTACLES[obstacle]),
    endpoint.isActive && endpoint.consecutiveFailures > 0 && ['warn', 'Failing', 'warning'],
    endpoint.recovering && ['info', 'Recovering', 'replay'],
    endpoint.replaying && ['info', 'Replaying', 'replay'],
    endpoint.sourceDeleted && ['quiet', 'No source', 'inbox'],
  ];
  const [first = ['good', 'Active', 'check'], ...others] = labels.filter((label) => !!label);
  return [first, ...others];
}

export const endpointLabel = (endpoint: Labelled): Label => endpointLabels(endpoint)[0];

/** Empty if it is owed nothing. */
function whatIsOwed(endpoint: EndpointState): string {
  const missed = endpoint.missedEvents > 0 && `It has missed ${amountOf(endpoint, 'missedEvents')}.`;
  const exhausted =
    endpoint.exhaustedEvents > 0 && `${amountOf(endpoint, 'exhaustedEvents')} ran out of attempts.`;
  return [missed, exhausted].filter(Boolean).join(' ');
}

/** All that one press does. It names the kinds, since the counts may have moved by then. */
function whatRecoveryDoes({ heldUntil }: EndpointState): string {
  const acts = [
    'queues what it missed and what ran out of attempts',
    'brings waiting retries forward',
    heldUntil && 'ends the hold',
  ];
  return `Recovering ${listed(acts)}. What was abandoned on purpose stays so.`;
}

function whatEndsIt({ autoResumeUntil, nextProbeAt, disabledBy }: EndpointState, now: Date): Content {
  if (autoResumeUntil) {
    const next = nextProbeAt && nextProbeAt > now && html`, next ${relative(nextProbeAt)}`;
    return html`We try it again by ourselves until ${moment(autoResumeUntil)}${next}.`;
  }
  return `${disabledBy === 'failures' ? 'As things stand, it' : 'It'} stays off until you switch it on.`;
}

function offBanner(endpoint: EndpointState, now: Date): MaybeBanner {
  const { disabledAt, disabledReason, lastError } = endpoint;
  const error = lastError && !disabledReason?.includes(lastError) && `Last error: ${lastError} `;
  return {
    tone: 'bad',
    title: html`Switched off${disabledAt && [' ', relative(disabledAt)]}. ${whatIsOwed(endpoint)}`,
    detail: html`${disabledReason} ${error}${whatEndsIt(endpoint, now)}<br>${whatRecoveryDoes(endpoint)}`,
    offer: 'switch-on-and-recover',
  };
}

function owedBanner(endpoint: EndpointState): MaybeBanner {
  const title = whatIsOwed(endpoint);
  if (!title) return null;
  return endpoint.recovering
    ? { tone: 'info', title, detail: 'A recovery is under way.' }
    : { tone: 'warn', title, detail: whatRecoveryDoes(endpoint), offer: 'recover-owed' };
}

function pauseBanner(endpoint: EndpointState): MaybeBanner {
  const waiting = amountOf(endpoint, 'waitingDeliveries', 'delivery waits', 'deliveries wait');
  return {
    tone: 'quiet',
    title: `Paused. ${endpoint.waitingDeliveries > 0 ? waiting : 'Nothing waits'}.`,
    detail: endpoint.isActive
      ? 'New events are queued, and no attempt is used up.'
      : 'It is off too, so resuming alone sends nothing.',
    offer: 'unpause',
  };
}

function holdBanner({ isActive }: EndpointState, until: Date): MaybeBanner {
  const how = isActive
    ? 'recover the endpoint or retry a failed delivery'
    : 'switch the endpoint on and recover it';
  return {
    tone: 'info',
    title: html`On hold until ${moment(until)}`,
    detail: `${WHY_HELD} Deliveries wait meanwhile. To end the hold sooner, ${how}.`,
    offer: isActive ? 'recover' : undefined,
  };
}

export function overlapBanner(until: Date): Banner {
  return {
    tone: 'info',
    title: html`The previous secret signs too, until ${moment(until)}`,
    detail: 'Your server can check requests with either secret until then.',
  };
}

export function endpointBanners(endpoint: EndpointState, now: Date): Banner<EndpointOffer>[] {
  const { isActive, paused, heldUntil, secretOverlapUntil, clientCertificate, sourceDeleted } = endpoint;
  const banners: MaybeBanner[] = [
    isActive ? owedBanner(endpoint) : offBanner(endpoint, now),
    paused && pauseBanner(endpoint),
    heldUntil && holdBanner(endpoint, heldUntil),
    secretOverlapUntil && overlapBanner(secretOverlapUntil),
    clientCertificate && expiryBanner(clientCertificate, now),
    sourceDeleted && { tone: 'quiet', title: 'Its source is deleted, so it gets no new events' },
  ];
  return banners.filter((each) => !!each);
}

/** What has gone wrong, and no button mends. */
export function endpointRemarks(endpoint: EndpointState): [subject: string, text: string][] {
  const { isActive, consecutiveFailures, lastError, expiredEvents } = endpoint;
  const expired = counted(expiredEvents, 'missed event was', 'missed events were');
  const remarks: [string, string][] = [];
  if (isActive && consecutiveFailures > 0 && lastError) remarks.push(['Last error', lastError]);
  if (expiredEvents > 0)
    remarks.push(['Expired', `${expired} not recovered in time, and can no longer be sent.`]);
  return remarks;
}

/** For the operator. Its reason may be older than the last word on it, which is what a recovery goes by. */
export const KEPT_OFF_BY = { owner: 'Its owner keeps it off.', gone: 'A 410 keeps it off.', failures: '' };

/** Follows a sentence about a time when it was off. */
export const offOrOnNow = (isActive: boolean): string => (isActive ? 'It is on again.' : 'It is off now.');

/** Why an endpoint has no delivery of an event that it is owed. */
export function missedWords(isActive?: boolean): string {
  const now = isActive === undefined ? '' : ` ${offOrOnNow(isActive)}`;
  return `It was off when the event arrived.${now} Recovering it queues the event.`;
}

const TROUBLES = {
  failing: 'kept failing',
  abandoned: 'had a delivery abandoned',
  disabled: 'was switched off',
};

export function whatHappened(troubles: (keyof typeof TROUBLES)[]): string {
  return `It ${listed(troubles.map((trouble) => TROUBLES[trouble]))}.`;
}
