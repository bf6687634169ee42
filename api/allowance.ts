/** Whose a request is: a tenant's key, or a name for whoever is no tenant. */
export type Owner = number | string;

export interface Borrower {
  readonly owner: Owner;
  /** Set while it only waits, for its client or its owner's share. Ends the request, and gives back all that it has at once. */
  readonly cutOff: (() => void) | undefined;
}

interface Waiter {
  borrower: Borrower;
  amount: number;
  settle(granted: boolean): void;
}

/** How much of what the others leave one owner may hold. */
export const OWNERS_PART = 2 / 3;
/** Time for a client that does read or send to finish, before it is cut off for someone who waits. */
const GRACE_MS = 1000;
const PRESS_AGAIN_MS = 100;

/**
 * A fixed amount of something, which requests borrow and give back. An owner's share shrinks as the rest fills,
 * so those who hold most are the first to wait or be refused, and one that holds nothing may have all that is free.
 */
export class Allowance {
  readonly #total: number;
  /** Those that have not changed for longest come first. */
  readonly #loans = new Map<Borrower, { owner: Owner; amount: number }>();
  readonly #held = new Map<Owner, number>();
  readonly #lines = new Map<Owner, Waiter[]>();
  #free: number;

  constructor(total: number) {
    this.#total = total;
    this.#free = total;
  }

  /** Adds to a loan without waiting. To make room it cuts off others, of its own owner too. */
  takeNow(borrower: Borrower, amount: number): boolean {
    const { owner } = borrower;
    while (amount > this.#free || !this.#isWithinShare(owner, amount)) {
      if (!this.#cutOffOne(this.#heldBy(owner), borrower)) return false;
    }
    this.#book(borrower, this.lentTo(borrower) + amount);
    return true;
  }

  /** Replaces a loan, and waits for the room. More than there is at all counts as all. */
  take(borrower: Borrower, wanted: number, patienceMs: number): boolean | Promise<boolean> {
    this.giveBack(borrower);
    const { owner } = borrower;
    const amount = Math.min(wanted, this.#total);
    const delaysNobody = amount === 0 || this.#lines.size === 0;
    if (delaysNobody && amount <= this.#free && this.#isWithinShare(owner, amount)) {
      this.#book(borrower, amount);
      return true;
    }
    return new Promise((resolve) => this.#wait(borrower, amount, patienceMs, resolve));
  }

  /** Sets a loan to what is in use already. If that is more than there is, someone is cut off. */
  correct(borrower: Borrower, amount: number): void {
    this.#book(borrower, amount);
    while (this.#free < 0 && this.#cutOffOne(0, borrower));
    this.#serve();
  }

  /** Call it when the borrower has a new owner. */
  transfer(borrower: Borrower): void {
    if (this.#loans.has(borrower)) this.correct(borrower, this.lentTo(borrower));
  }

  giveBack(borrower: Borrower): void {
    if (this.#unbook(borrower)) this.#serve();
  }

  othersWait({ owner }: Borrower): boolean {
    return this.#lines.keys().some((waiting) => waiting !== owner);
  }

  lentTo(borrower: Borrower): number {
    return this.#loans.get(borrower)?.amount ?? 0;
  }

  #heldBy(owner: Owner): number {
    return this.#held.get(owner) ?? 0;
  }

  #isWithinShare(owner: Owner, amount: number, leftByOthers = this.#free + this.#heldBy(owner)): boolean {
    const held = this.#heldBy(owner);
    return held === 0 || held + amount <= leftByOthers * OWNERS_PART;
  }

  #book(borrower: Borrower, amount: number): void {
    this.#unbook(borrower);
    if (amount === 0) return;
    const { owner } = borrower;
    this.#loans.set(borrower, { owner, amount });
    this.#held.set(owner, this.#heldBy(owner) + amount);
    this.#free -= amount;
  }

  #unbook(borrower: Borrower): boolean {
    const loan = this.#loans.get(borrower);
    if (!loan) return false;
    this.#loans.delete(borrower);
    const held = this.#heldBy(loan.owner) - loan.amount;
    if (held > 0) this.#held.set(loan.owner, held);
    else this.#held.delete(loan.owner);
    this.#free += loan.amount;
    return true;
  }

  /** Cuts off the stalest request of the owner that holds most, if that is at least `least`. */
  #cutOffOne(least: number, spared: Borrower): boolean {
    let chosen: Borrower | undefined;
    let most = 0;
    for (const [borrower, { owner }] of this.#loans) {
      if (!borrower.cutOff || borrower === spared) continue;
      const held = this.#heldBy(owner);
      if (held >= least && held > most) [chosen, most] = [borrower, held];
    }
    chosen?.cutOff?.();
    return chosen !== undefined;
  }

  #wait(borrower: Borrower, amount: number, patienceMs: number, resolve: (granted: boolean) => void): void {
    const { owner } = borrower;
    const line = this.#lines.get(owner) ?? [];
    const press = (): void => {
      pressing = setTimeout(press, PRESS_AGAIN_MS);
      // Nobody else's room helps an owner that would be past its share of the whole.
      if (line[0] !== waiter || !this.#isWithinShare(owner, amount, this.#total)) return;
      while (line[0] === waiter && this.#cutOffOne(this.#heldBy(owner) + 1, borrower));
    };
    let pressing = setTimeout(press, GRACE_MS);
    const expiry = setTimeout(() => {
      waiter.settle(false);
      this.#serve();
    }, patienceMs);
    const waiter: Waiter = {
      borrower,
      amount,
      settle: (granted) => {
        clearTimeout(pressing);
        clearTimeout(expiry);
        line.splice(line.indexOf(waiter), 1);
        // Among owners that hold the same, it now comes last.
        this.#lines.delete(owner);
        if (line.length > 0) this.#lines.set(owner, line);
        resolve(granted);
      },
    };
    line.push(waiter);
    this.#lines.set(owner, line);
    this.#serve();
  }

  /**
   * The turn is the owner's that holds least. Only those that hold nothing may pass it while it lacks room, so a
   * stream of small amounts can't starve a large one, and a large one can't shut anybody out.
   */
  #serve(): void {
    while (this.#lines.size > 0) {
      const held = ({ borrower }: Waiter): number => this.#heldBy(borrower.owner);
      const next = [...this.#lines.values()]
        .map((line) => line[0] as Waiter)
        .filter(({ borrower, amount }) => this.#isWithinShare(borrower.owner, amount))
        .sort((a, b) => held(a) - held(b))
        .find((waiter, place) => waiter.amount <= this.#free && (place === 0 || held(waiter) === 0));
      if (!next) return;
      this.#book(next.borrower, next.amount);
      next.settle(true);
    }
  }
}
