import {
  type Attempt,
  type DeliveryStatus,
  type LoggedDelivery,
  OWN_TROUBLE,
} from '../../../src/log/delivery-entities.ts';
import { html } from '../ui/html.ts';
import { moment, relative } from '../ui/times.ts';
import {
  type Banner,
  type Label,
  OBSTACLES,
  obstaclesOf,
  type Standing,
  WHY_HELD,
  whatIsInTheWay,
} from './standing.ts';

export type DeliveryState = Pick<
  LoggedDelivery,
  'status' | 'nextAttemptAt' | 'lastError' | 'isPing' | 'erased'
>;

/** Undefined for an endpoint that is deleted. */
export type Destination = (Standing & { ordered: boolean }) | undefined;

export const STATUS_LABELS: Record<DeliveryStatus, Label> = {
  pending: ['quiet', 'Pending', 'clock'],
  delivering: ['info', 'Delivering', 'send'],
  failed: ['warn', 'Failed', 'replay'],
  delivered: ['good', 'Delivered', 'check'],
  abandoned: ['bad', 'Abandoned', 'cross'],
};

export const CAUSES: Record<NonNullable<Attempt['cause']>, string> = {
  publish: 'New event',
  retry: 'Retry',
  replay: 'Replay',
  recover: 'Recovery',
  probe: 'While the endpoint was off',
  send: 'Sent by hand',
  test: 'Test event',
  ping: 'Ping',
};

const waits = ({ status }: DeliveryState): boolean => status === 'pending' || status === 'failed';

/** Only a suspension stops a ping. */
const standingFor = ({ isPing }: DeliveryState, standing: Standing): Standing =>
  isPing ? { ...standing, isActive: true, paused: false, heldUntil: null } : standing;

/** A few words for a row, if something keeps the delivery from going. */
export function whyItWaits(delivery: DeliveryState, to: Destination): string | undefined {
  const [obstacle] = to && waits(delivery) ? obstaclesOf(standingFor(delivery, to)) : [];
  return (
    obstacle && `${obstacle === 'suspended' ? 'account' : 'endpoint'} ${OBSTACLES[obstacle][1].toLowerCase()}`
  );
}

/** A retry ends a hold, and would go on waiting behind anything else. */
export function resendsOffered(
  { status, isPing, erased }: DeliveryState,
  to: Destination,
): ('replay' | 'retry')[] {
  if (!to || isPing || erased || status === 'delivering') return [];
  return status === 'failed' && obstaclesOf({ ...to, heldUntil: null }).length === 0
    ? ['replay', 'retry']
    : ['replay'];
}

function whyNoMore({ isPing, erased }: DeliveryState, to: Destination): string {
  if (isPing) return 'A ping has only one attempt.';
  if (erased) return 'Its event was erased.';
  return to ? 'It can still be replayed or recovered.' : 'Its endpoint is deleted.';
}

/** What happens next, for the top of its timeline. */
export function whatComesNext(delivery: DeliveryState, to: Destination, now: Date): Banner[] {
  const { status, lastError } = delivery;
  if (status === 'delivered') return [];
  if (status === 'delivering')
    return [{ tone: 'info', title: 'Sending now', detail: 'We are waiting for your server to answer.' }];
  if (status === 'abandoned' || !to || delivery.erased)
    return [{ tone: 'quiet', title: 'No more attempts are planned', detail: whyNoMore(delivery, to) }];
  // It is no attempt, so nothing else in the timeline tells of it.
  const ownTrouble: Banner[] =
    lastError === OWN_TROUBLE ? [{ tone: 'info', title: 'Delayed on our side', detail: OWN_TROUBLE }] : [];
  const obstacle = obstacleTo(delivery, standingFor(delivery, to));
  if (obstacle) return [obstacle, ...ownTrouble];
  return ownTrouble.length > 0 ? ownTrouble : [turnOf(delivery, to, now)];
}

function obstacleTo({ status, nextAttemptAt }: DeliveryState, standing: Standing): Banner | undefined {
  if (obstaclesOf(standing).some((obstacle) => obstacle !== 'held'))
    return {
      tone: 'info',
      title: 'Waiting',
      detail: `It waits while ${whatIsInTheWay(standing)}, and no attempt is used up.`,
    };
  const { heldUntil } = standing;
  if (!heldUntil) return undefined;
  const ending =
    status === 'failed' ? 'Retrying now, or recovering the endpoint,' : 'Recovering the endpoint';
  const retry =
    nextAttemptAt && nextAttemptAt > heldUntil && html` Its own retry is due at ${moment(nextAttemptAt)}.`;
  return {
    tone: 'info',
    title: html`Waiting: the endpoint is on hold until ${moment(heldUntil)}`,
    detail: html`${WHY_HELD} ${ending} ends the hold.${retry}`,
  };
}

function turnOf({ nextAttemptAt, isPing }: DeliveryState, to: Destination, now: Date): Banner {
  if (nextAttemptAt && nextAttemptAt > now)
    return {
      tone: 'info',
      title: html`Next retry ${relative(nextAttemptAt)}`,
      detail: moment(nextAttemptAt),
    };
  const order = to?.ordered && !isPing ? ', and no earlier event with its ordering key waits' : '';
  return {
    tone: 'info',
    title: 'Waiting for its turn',
    detail: `It is sent as soon as the endpoint has room${order}.`,
  };
}

/** An erasure clears the error, so the status has to tell. */
export const hasSucceeded = ({ responseStatus }: Attempt): boolean =>
  Math.floor((responseStatus ?? 0) / 100) === 2;

export const attemptName = ({ probe, number, tokenRefused }: Attempt): string =>
  `${probe ? 'Probe' : `Attempt ${number}`}${tokenRefused ? ', first try' : ''}`;

export function outcomeOf({ responseStatus, request }: Attempt): string {
  if (responseStatus) return `HTTP ${responseStatus}`;
  return request === 'none' ? 'Not sent' : 'No answer';
}

/** Releases that didn't note a cut also kept 2,000 characters. */
export function cutNote({ responseCut, responseBody }: Attempt): string | undefined {
  if (responseCut) return 'This is only the start of the answer: it was longer, or its end never came.';
  return responseCut !== false && (responseBody?.length ?? 0) >= 2000
    ? 'This may be only the start of the answer.'
    : undefined;
}

/** A row names its endpoint by the URL that it has now, which need not be where the delivery went. */
export function sentElsewhere({
  endpointUrl,
  lastAttemptUrl,
}: Partial<Record<'endpointUrl' | 'lastAttemptUrl', string | null | undefined>>): string | null {
  return lastAttemptUrl && lastAttemptUrl !== endpointUrl ? `Last sent to ${lastAttemptUrl}` : null;
}
