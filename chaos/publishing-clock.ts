/** Says how much of the publishing is due. It runs with real time, but only as far as it has been allowed. */
export class PublishingClock {
  #limitMs = 0;
  #zeroAt = performance.now();

  now(): number {
    return Math.min(this.#limitMs, performance.now() - this.#zeroAt);
  }

  runTo(limitMs: number): void {
    this.#zeroAt = performance.now() - this.now();
    this.#limitMs = limitMs;
  }
}
