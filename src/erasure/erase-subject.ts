import { z } from 'zod';
import { audit, continueEntry } from '../audit/audit.ts';
import type { TenantContext } from '../context/context.ts';
import { ERASED_DATA, inTransaction, lockTenant, withdrawEvents } from '../engine/engine.ts';
import { text } from '../input/text.ts';
import { findHeldWithSubject } from '../sources/read-held.ts';

/** Each search reads all of the subject's index entries, so it takes many batches' worth. */
const SEARCH_SIZE = 20_000;
/** The tenant's lock is held for one batch: at most 20,000 deliveries, if 100 endpoints took every event. */
const BATCH_SIZE = 200;

export const erasureInput = z.strictObject({
  subject: text(256).min(1).describe('An id exactly as events list it in `subjects`.'),
});

export const erasureView = z.object({
  subject: z.string(),
  erased: z
    .int()
    .describe("How many of the subject's events are now erased, by this call or an earlier one."),
  spared: z.int().describe('How many were left whole, because their type has `survivesErasure`.'),
});

interface Found {
  key: number;
  state: 'whole' | 'erased' | 'spared';
}

async function eraseEvents(tx: TenantContext, eventKeys: number[]): Promise<void> {
  await lockTenant(tx);
  await tx.db.sql(
    // The fingerprint stays, so that a sender's repeat doesn't bring the data back.
    `update events set erased_at = now(), data = $2, changes = null, client = null,
       original = null, original_bytes = null, forwarding = null
     where key = any($1)`,
    [eventKeys, ERASED_DATA],
  );
  await withdrawEvents(tx, tx.tenant.key, eventKeys);
}

/**
 * Each batch commits by itself, with the counts so far in the call's audit entry. So a call that is cut short
 * says what it did, and is finished by making it again.
 */
export async function eraseSubject(
  context: TenantContext,
  subject: string,
): Promise<z.output<typeof erasureView>> {
  const { db, tenant } = context;
  const counts = { whole: 0, erased: 0, spared: 0 };
  let entry: string | undefined;
  const eraseBatch = (keys: number[], heldKeys: number[] = []): Promise<void> =>
    inTransaction(context, async (tx) => {
      if (heldKeys.length > 0)
        counts.whole += (
          await tx.db.sql('delete from held_requests where key = any($1) returning key', [heldKeys])
        ).length;
      if (keys.length > 0) await eraseEvents(tx, keys);
      counts.whole += keys.length;
      const changes = {
        erased: { before: counts.erased, after: counts.erased + counts.whole },
        spared: { before: null, after: counts.spared },
      };
      if (entry) await continueEntry(tx, entry, changes);
      else entry = await audit(tx, 'erasure.create', { id: tenant.id }, changes);
    });

  // These first, so that one which is released meanwhile is found as an event. None is published once its row is gone.
  const heldKeys = await findHeldWithSubject(context, subject);
  if (heldKeys.length > 0) await eraseBatch([], heldKeys);

  for (let after = 0; ; ) {
    // `+ 0` leaves the index of subjects as the only way in. A retired type still has its row.
    const found = await db.sql<Found>(
      `select key::float8, case
         when erased_at is not null then 'erased'
         when type in (select name collate "C" from event_types where survives_erasure) then 'spared'
         else 'whole' end as state
       from events where subjects @> $1 and tenant_key + 0 = $2 and key + 0 > $3
       order by events.key + 0 limit $4`,
      [[subject], tenant.key, after, SEARCH_SIZE],
    );
    const keys: number[] = [];
    for (const { state, key } of found) {
      if (state === 'whole') keys.push(key);
      else counts[state] += 1;
      after = key;
    }
    // Even with nothing to erase, the entry shows that it was asked for.
    do await eraseBatch(keys.splice(0, BATCH_SIZE));
    while (keys.length > 0);
    if (found.length < SEARCH_SIZE)
      return { subject, erased: counts.erased + counts.whole, spared: counts.spared };
  }
}
