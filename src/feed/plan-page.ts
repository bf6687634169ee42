import type { TenantRef } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { returns, routine } from '../db/routine.ts';
import { Refusal } from '../errors/refusal.ts';
import { MAX_PAGE_BYTES } from '../events/find-events.ts';
import { type FeedCursor, isAfter, type Place } from './feed-cursor.ts';

export interface PagePlan {
  keys: number[];
  bytes: number;
  next: FeedCursor;
}

interface Found {
  places: Place[];
  isLast: boolean;
  bytes: number;
  horizon: Place;
  purge: number;
  overtaken: boolean;
}

export const planFeedPage = routine(
  'plan_feed_page',
  {
    tenant: 'integer',
    afterMicros: 'bigint',
    afterKey: 'bigint',
    seenPurge: 'bigint?',
    most: 'integer',
    mostBytes: 'integer',
  },
  returns<Found>('jsonb'),
);

/** Chooses a page's events without loading them. With no cursor it starts at the oldest that is kept. */
export async function planPage(
  db: Session,
  tenant: TenantRef,
  after: FeedCursor | 'now' | undefined,
  limit: number,
): Promise<PagePlan> {
  const cursor = after === 'now' ? undefined : after;
  const start: Place = cursor?.place ?? [0, 0];
  const { places, isLast, bytes, horizon, purge, overtaken } = await planFeedPage(db, {
    tenant: tenant.key,
    afterMicros: start[0],
    afterKey: start[1],
    seenPurge: cursor?.purge,
    most: after === 'now' ? 0 : limit,
    mostBytes: MAX_PAGE_BYTES,
  });
  if (overtaken) {
    throw new Refusal(
      'gone',
      'Events after this cursor have passed their retention and been removed. Leave `after` out to go on from the oldest that is kept.',
      { field: 'after' },
    );
  }
  const last = places.at(-1) ?? start;
  // A reader that stayed short of pings would be woken by them, and read past them, again and again.
  const place = after === 'now' || (isLast && isAfter(horizon, last)) ? horizon : last;
  return { keys: places.map(([, key]) => key), bytes, next: { place, purge } };
}
