interface Waiter {
  amount: number;
  grant(): void;
}

/** A fixed amount of something, which requests borrow and give back. */
export class Allowance {
  readonly #waiters = new Set<Waiter>();
  #free: number;

  constructor(total: number) {
    this.#free = total;
  }

  takeNow(amount: number): boolean {
    if (amount > this.#free) return false;
    this.#free -= amount;
    return true;
  }

  /** Waits for room, in turn, so that a stream of small amounts can't starve a large one. */
  async take(amount: number, patienceMs: number): Promise<boolean> {
    if (this.#waiters.size === 0 && this.takeNow(amount)) return true;
    return new Promise((resolve) => {
      const waiter = {
        amount,
        grant(): void {
          clearTimeout(timer);
          resolve(true);
        },
      };
      const timer = setTimeout(() => {
        this.#waiters.delete(waiter);
        resolve(false);
        this.giveBack(0);
      }, patienceMs);
      this.#waiters.add(waiter);
    });
  }

  giveBack(amount: number): void {
    this.#free += amount;
    for (const waiter of this.#waiters) {
      if (!this.takeNow(waiter.amount)) return;
      this.#waiters.delete(waiter);
      waiter.grant();
    }
  }
}
