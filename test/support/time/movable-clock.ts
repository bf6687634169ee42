const real = { setTimeout, clearTimeout, now: performance.now.bind(performance) };
const pending = new Set();
let aheadMs = 0;
let heldAt;

/** Runs with the real clock, except that it can leap ahead and be held. Fake timers only ever stand still. */
export const clock = {
  now: () => (heldAt ?? real.now()) + aheadMs,
  /** Timers that have come due fire before this resolves, in their order. */
  async leap(ms) {
    aheadMs += ms;
    const end = clock.now();
    for (const timer of [...pending].sort((a, b) => a.dueAt - b.dueAt)) {
      // An earlier one may have cleared or refreshed it.
      if (!pending.has(timer)) continue;
      if (timer.dueAt > end) timer.arm();
      else await timer.fire();
    }
  },
  hold() {
    // In whole milliseconds, or rounding could leave a timer just beyond a leap of its own length.
    heldAt ??= Math.ceil(real.now());
    aheadMs = Math.ceil(aheadMs);
    for (const timer of pending) timer.arm();
  },
  release() {
    aheadMs = clock.now() - real.now();
    heldAt = undefined;
    for (const timer of pending) timer.arm();
  },
};

/** What `setTimeout` and `setInterval` return, on that clock. */
export class Timer {
  dueAt;
  #callback;
  #ms;
  #repeats;
  #real;
  #hasRef = true;
  #closed = false;

  constructor(callback, ms, repeats = false) {
    this.#callback = callback;
    this.#ms = Math.max(1, Number(ms) || 1);
    this.#repeats = repeats;
    this.refresh();
  }

  arm() {
    real.clearTimeout(this.#real);
    if (heldAt !== undefined) return;
    this.#real = real.setTimeout(() => this.fire(), Math.max(1, Math.ceil(this.dueAt - clock.now())));
    if (!this.#hasRef) this.#real.unref();
  }

  fire() {
    real.clearTimeout(this.#real);
    pending.delete(this);
    if (this.#repeats) this.refresh();
    this.#callback();
  }

  refresh() {
    if (this.#closed) return this;
    this.dueAt = clock.now() + this.#ms;
    pending.add(this);
    this.arm();
    return this;
  }

  close() {
    this.#closed = true;
    real.clearTimeout(this.#real);
    pending.delete(this);
    return this;
  }

  hasRef() {
    return this.#hasRef;
  }

  ref() {
    this.#hasRef = true;
    this.#real?.ref();
    return this;
  }

  unref() {
    this.#hasRef = false;
    this.#real?.unref();
    return this;
  }
}
