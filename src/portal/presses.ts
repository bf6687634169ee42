// A session remembers its last press. A second one often lands on the page that the first has loaded, where neither
// a script nor a one-time token could know it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Session } from '../db/database.ts';
import { Refusal } from '../errors/refusal.ts';
import type { StoredGrant } from './grants.ts';

/** For this long after a press is done, the same again is taken for a slip. */
const SLIP_SECONDS = 3;
/** A press that isn't done by then has died with its process. */
const LONGEST_PRESS_SECONDS = 20;
const LOOK_AGAIN_MS = 100;

/** If the same press has just been made, this waits for its end and says where it led. Otherwise it is the caller's to make. */
export async function beginPress(
  db: Session,
  { tokenHash }: StoredGrant,
  press: string,
): Promise<string | undefined> {
  // Once it has waited for the first press it is a slip, however late it looks again.
  for (let slipSeconds = SLIP_SECONDS; ; slipSeconds = LONGEST_PRESS_SECONDS) {
    const begun = await db.sql(
      `update portal_grants set press = $2, pressed_at = now(), press_led_to = null
       where token_hash = $1 and (press is distinct from $2
         or pressed_at < now() - interval '1 s' * case when press_led_to is null then $3::integer else $4 end)
       returning true`,
      [tokenHash, press, LONGEST_PRESS_SECONDS, slipSeconds],
    );
    if (begun.length > 0) return undefined;
    const [first] = await db.sql<{ ledTo: string | null }>(
      'select case when press = $2 then press_led_to end as "ledTo" from portal_grants where token_hash = $1',
      [tokenHash, press],
    );
    if (!first) throw new Refusal('unauthorized', 'You have signed out.');
    if (first.ledTo) return first.ledTo;
    await sleep(LOOK_AGAIN_MS);
  }
}

/** A press that led nowhere was refused, and is forgotten, so that it can be tried again at once. */
export async function endPress(
  db: Session,
  { tokenHash }: StoredGrant,
  press: string,
  ledTo: string | null,
): Promise<void> {
  await db.sql(
    `update portal_grants set press = $3, pressed_at = now(), press_led_to = $4 where token_hash = $1 and press = $2`,
    [tokenHash, press, ledTo && press, ledTo],
  );
}
