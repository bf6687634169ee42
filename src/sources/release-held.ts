import type { Session } from '../db/database.ts';
import { type NewEvent, NoLongerHeld } from '../engine/engine.ts';
import { Refusal } from '../errors/refusal.ts';
import { expireHeld } from './expire-held.ts';
import { STILL_HELD } from './hold-requests.ts';
import { type LiveSource, readLiveSources, type SourceServices, verifyArrival } from './live-sources.ts';
import { publishArrivals } from './publish-arrivals.ts';
import { readEvent } from './read-event.ts';
import { type Held, readHeld } from './read-held.ts';
import { sealOlderHeld } from './seal-held.ts';
import { emptyTally, writeTallies } from './write-tallies.ts';

/** `unreadable` is signed, but past an event's limits. No other secret would change that. */
type Judged = { request: Held } & (
  | { fate: 'published'; event: NewEvent }
  | { fate: 'unreadable' | 'refused'; reason: string }
);

/**
 * Publishes the held requests that the source's secret verifies, in the order that they arrived. The rest
 * stay for a later secret. A request goes only after its event has committed, and an event is stored once
 * however often it is offered, so this may stop at any point, or run in two processes at once.
 */
export async function releaseHeld(
  services: SourceServices,
  sourceId: string,
  stopping?: AbortSignal,
): Promise<void> {
  const { db, publisher } = services;
  while (!stopping?.aborted) {
    const [source] = await readLiveSources(services, [sourceId]);
    if (!source?.sealedSecret) return;
    const requests = await readHeld(services, { sourceKey: source.key, untriedBy: source.secretVersion });
    if (requests.length === 0) return expireHeld(db, source);
    const judged = await Promise.all(requests.map((request) => judge(services, source, request)));
    const events = judged.flatMap((one) => (one.fate === 'published' ? one.event : []));
    try {
      if (events.length > 0) await publishArrivals(publisher, events);
      await settle(db, source, judged);
    } catch (error) {
      // The next turn reads what is left.
      if (!(error instanceof NoLongerHeld)) throw error;
    }
  }
}

/** Finishes the releases that a crash or an outage cut short, and any sealing that an API's start left undone. */
export async function releaseAllHeld(services: SourceServices, stopping: AbortSignal): Promise<void> {
  await sealOlderHeld(services);
  const sources = await services.db.sql<{ id: string }>(
    `select id from sources s where secret_version > 0 and exists(
       select from held_requests where source_key = s.key and tried_version < s.secret_version and ${STILL_HELD})`,
  );
  for (const { id } of sources) await releaseHeld(services, id, stopping);
}

async function judge(services: SourceServices, source: LiveSource, request: Held): Promise<Judged> {
  const verdict = verifyArrival(services, source, request);
  if (!verdict.ok)
    return { request, fate: 'refused', reason: `It was held, and did not verify. ${verdict.reason}` };
  try {
    // Even our own id may be there already, from a release that was cut short.
    const event = {
      ...(await readEvent(source, verdict.proven, request)),
      mayRepeat: true,
      heldKey: request.key,
    };
    return { request, fate: 'published', event };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { request, fate: 'unreadable', reason: `It was held, and could not be kept. ${error.message}` };
  }
}

/** A request counts as refused once, under the first secret that fails it. */
function settle(db: Session, source: LiveSource, judged: Judged[]): Promise<void> {
  const keysOf = (isRefused: boolean): number[] =>
    judged.filter(({ fate }) => (fate === 'refused') === isRefused).map(({ request }) => request.key);
  return db.transaction(async (tx) => {
    // The source is locked before its requests, here as in a deletion.
    await tx.sql('select from sources where key = $1 for no key update', [source.key]);
    const rows = await tx.sql<{ key: number }>(
      `with verified as (
         delete from held_requests where key = any($1) returning key
       ), tried as (
         update held_requests set tried_version = $3 where key = any($2) and tried_version < $3
       )
       select key::float8 from verified
       union all select key::float8 from held_requests where key = any($2) and tried_version = 0`,
      [keysOf(false), keysOf(true), source.secretVersion],
    );
    const uncounted = new Set(rows.map(({ key }) => key));
    const tally = emptyTally(source.id);
    for (const one of judged.filter(({ request }) => uncounted.has(request.key))) {
      const at = one.request.receivedAt;
      if (one.fate === 'published') tally.verifiedAt = at;
      else tally.refusals.push({ at, status: 200, reason: one.reason });
      if (one.fate === 'refused') tally.refused += 1;
      if (one.fate === 'unreadable') Object.assign(tally, { dropped: tally.dropped + 1, lostAt: new Date() });
    }
    await writeTallies(tx, [tally]);
  });
}
