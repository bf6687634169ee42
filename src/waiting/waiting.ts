import { setTimeout as sleep } from 'node:timers/promises';

/** The work's result, or undefined if it takes longer. It then goes on unheeded. */
export function waitAtMost<Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> {
  return Promise.race([work, sleep(ms, undefined, { ref: false })]);
}

/** Calls that come while the work runs share its result. */
export function sharingRuns<Result>(work: () => Promise<Result>): () => Promise<Result> {
  let running: Promise<Result> | undefined;
  return () => {
    running ??= work().finally(() => {
      running = undefined;
    });
    return running;
  };
}

/** Drops the calls that come within `ms` of one that went through. */
export function atMostEvery<Argument>(
  ms: number,
  act: (argument: Argument) => void,
): (argument: Argument) => void {
  let quietUntil = 0;
  return (argument) => {
    if (Date.now() < quietUntil) return;
    quietUntil = Date.now() + ms;
    act(argument);
  };
}
