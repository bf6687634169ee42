import { milliseconds } from '../../threads/cpu-deadline.ts';

/** Steps differ in cost, so the clock is a second limit. */
const LONGEST_MS = 20;
const STEPS_BETWEEN_LOOKS = 16;

/** No verdict: the work was more than its place allows. */
export class TooCostly extends Error {}

const usedMs = (): number => milliseconds(process.threadCpuUsage());

/** Bounds a schema's work on the event loop. A step is about one keyword applied to one value. */
export class Budget {
  #isLimited = false;
  #stepsLeft = 0;
  #nextLook = 0;
  #clock: { cpuEndsAt: number; mayEndAt: number } | undefined;

  /** Outside of this, there is no limit. */
  within<Result>(steps: number, work: () => Result): Result {
    this.#isLimited = true;
    this.#stepsLeft = steps;
    this.#nextLook = steps - STEPS_BETWEEN_LOOKS;
    this.#clock = undefined;
    try {
      return work();
    } finally {
      this.#isLimited = false;
    }
  }

  spend(steps: number): void {
    if (!this.#isLimited) return;
    this.#stepsLeft -= steps;
    if (this.#stepsLeft < 0) throw new TooCostly();
    if (this.#stepsLeft < this.#nextLook) this.#lookAtClock();
  }

  /** Comes before a call that can't be interrupted, and whose worst case is far above its usual one. */
  risk(worstMs: number): void {
    if (!this.#isLimited) return;
    if (worstMs > LONGEST_MS) throw new TooCostly();
    this.#lookAtClock();
  }

  /** CPU time decides, so that a busy machine moves nothing to a thread. The wall's clock is cheaper to read. */
  #lookAtClock(): void {
    this.#nextLook = this.#stepsLeft - STEPS_BETWEEN_LOOKS;
    const now = performance.now();
    this.#clock ??= { cpuEndsAt: usedMs() + LONGEST_MS, mayEndAt: now + LONGEST_MS };
    if (now < this.#clock.mayEndAt) return;
    const leftMs = this.#clock.cpuEndsAt - usedMs();
    if (leftMs <= 0) throw new TooCostly();
    this.#clock.mayEndAt = now + leftMs;
  }
}
