// Every badge, banner, timeline and flash takes its words from this folder, whose functions read nothing.
import { listed } from '../../../src/input/words.ts';
import type { WaitingReason } from '../../../src/log/backlog.ts';
import { GATE_REASONS } from '../../../src/log/gate-reasons.ts';
import type { Content } from '../ui/html.ts';
import type { IconName } from '../ui/icons.ts';
import type { Tone } from '../ui/parts.ts';
import { exactly } from '../ui/times.ts';

export type Label = [tone: Tone, text: string, picture: IconName];

/** Also an entry of a timeline. */
export interface Banner<Offer = never> {
  tone: Tone;
  title: Content;
  detail?: Content;
  /** The button that deals with it. */
  offer?: Offer | undefined;
}

/** What decides whether an endpoint's deliveries may go. */
export interface Standing {
  suspended: boolean;
  isActive: boolean;
  paused: boolean;
  /** Null once the hold is over. */
  heldUntil: Date | null;
}

export type Obstacle = (typeof GATE_REASONS)[number];

export const OBSTACLES: Record<Obstacle, Label> = {
  suspended: ['warn', 'Suspended', 'pause'],
  off: ['bad', 'Off', 'cross'],
  paused: ['quiet', 'Paused', 'pause'],
  held: ['info', 'On hold', 'clock'],
};

/** Why an endpoint has a backlog, for the operator. */
export const WAITING_REASONS: Record<WaitingReason, Label> = {
  ...OBSTACLES,
  own_trouble: ['bad', 'Our own trouble', 'warning'],
  retrying: ['warn', 'Retrying', 'replay'],
  rate_limited: ['info', 'Rate limit', 'clock'],
  at_concurrency: ['info', 'At its concurrency', 'clock'],
  waiting_for_worker: ['bad', 'Waiting for a worker', 'clock'],
};

export const WHY_HELD = 'Your server answered 429 and asked us to wait.';

export function obstaclesOf({ suspended, isActive, paused, heldUntil }: Standing): Obstacle[] {
  const holds = { suspended, off: !isActive, paused, held: heldUntil !== null };
  return GATE_REASONS.filter((obstacle) => holds[obstacle]);
}

/** Like `the endpoint is off and paused`. Empty if nothing is in the way. */
export function whatIsInTheWay({ suspended, isActive, paused, heldUntil }: Standing): string {
  const own = listed([
    !isActive && 'off',
    paused && 'paused',
    heldUntil && `on hold until ${exactly(heldUntil)}`,
  ]);
  return listed([suspended && 'the account is suspended', own !== '' && `the endpoint is ${own}`]);
}

/** A flash: what a button did, and what keeps that from reaching the receiver. */
export function doneWords(done: string, standing: Standing): string {
  const obstacle = whatIsInTheWay(standing);
  return obstacle ? `${done} Deliveries wait while ${obstacle}.` : done;
}
