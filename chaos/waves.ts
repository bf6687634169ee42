import { RESUME_WITHIN_MS } from './checks/resumption.ts';
import { inflict, recipeFor } from './faults.ts';
import type { Run } from './run.ts';
import { type PlannedFault, planWaves } from './schedule.ts';

/** A fault that lasts longer, such as a freeze past the lease, goes on through the next waves. */
const WAVE_WAIT_MS = 8000;
/** A little under what the endpoints that are alive get, so that one which waits for a lease holds up no wave. */
const REQUESTS_PER_EVENT = 1.4;
const MOST_REQUESTS_BEHIND = 3000;

/**
 * A fault that hits an idle system proves nothing. So each wave has its own share of the events, and
 * strikes only once that share is flowing. Resolves or rejects only when no fault is still at work.
 */
export async function runWaves(run: Run): Promise<void> {
  const { clock, options } = run;
  const waves = planWaves(options);
  const lastOfTarget = new Map<string, Promise<void>>();
  const faults: Promise<void>[] = [];
  const strike = (planned: PlannedFault): Promise<void> => {
    const recipe = recipeFor(run, planned);
    const turn = Promise.all([run.sleep(planned.afterMs), lastOfTarget.get(recipe.target)]);
    const over = turn.then(() => inflict(run, planned, recipe));
    lastOfTarget.set(recipe.target, over);
    return over;
  };
  let flowing = true;
  try {
    for (const [place, wave] of waves.entries()) {
      const shareEndsMs = (options.seconds * 1000 * (place + 1)) / waves.length;
      if (flowing) await waitForBacklog(run, shareEndsMs);
      clock.runTo(shareEndsMs);
      if (flowing) flowing = await waitForTraffic(run, Math.floor(options.events / waves.length / 5));
      const struck = wave.map(strike);
      faults.push(...struck);
      await Promise.race([Promise.all(struck), run.sleep(WAVE_WAIT_MS)]);
      await run.sleep(Math.max(1, shareEndsMs - clock.now()));
    }
    clock.runTo(options.seconds * 1000);
    await Promise.all(faults);
  } finally {
    await Promise.allSettled(faults);
  }
}

/**
 * Where publishing outruns delivery, most deliveries would otherwise be made in the calm after the last fault. Up to
 * half of the next share trickles in meanwhile, since an endpoint that gets no event would seem not to resume.
 */
async function waitForBacklog(run: Run, shareEndsMs: number): Promise<void> {
  const { clock, ledger } = run;
  const [since, from] = [performance.now(), clock.now()];
  while (ledger.events.size * REQUESTS_PER_EVENT - ledger.arrivals.length > MOST_REQUESTS_BEHIND) {
    const waited = (performance.now() - since) / RESUME_WITHIN_MS;
    if (waited > 1) return;
    clock.runTo(from + (waited * (shareEndsMs - from)) / 2);
    await run.sleep(100);
  }
}

/** Says whether that many more events were published, and requests received, within the promised time. */
async function waitForTraffic(run: Run, count: number): Promise<boolean> {
  const { events, arrivals } = run.ledger;
  const [published, received] = [events.size + count, arrivals.length + count];
  for (
    const deadline = performance.now() + RESUME_WITHIN_MS;
    performance.now() < deadline;
    await run.sleep(20)
  ) {
    if (events.size >= published && arrivals.length >= received) return true;
  }
  run.tell('delivery stands still, so the other faults will not wait for it');
  return false;
}
