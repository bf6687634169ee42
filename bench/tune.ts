import type { BaselineName } from './baselines/start-baseline.ts';
import type { Lab } from './lab.ts';

const CONCURRENCIES: Record<BaselineName, number[]> = {
  ceiling: [50, 125, 250, 1000],
  plain: [10, 40, 160, 640],
  graphile: [25, 100, 250, 1000],
  graphile_grouped: [25, 100, 250, 1000],
};

/** Warms a baseline up, and leaves it at the concurrency at which the trial is fastest. Returns that. */
export async function tune(lab: Lab, name: BaselineName, trial: () => Promise<number>): Promise<number> {
  const baseline = await lab.baseline(name);
  const rateAt = (concurrency: number): Promise<number> => baseline.setConcurrency(concurrency).then(trial);
  let best = { concurrency: 0, rate: 0 };
  // Up and down again, since a process goes on getting quicker through its first trials, which would favour the last.
  for (const concurrency of [...CONCURRENCIES[name], ...CONCURRENCIES[name].toReversed()]) {
    const rate = await rateAt(concurrency);
    if (rate > best.rate) best = { concurrency, rate };
  }
  await baseline.setConcurrency(best.concurrency);
  return best.concurrency;
}
