import type { Borrower, Owner } from './allowance.ts';

/** A line that has not moved for this long stands still. */
const STANDSTILL_MS = 1000;

interface Account {
  held: number;
  line: { amount: number; grant(): void }[];
  movedAt: number;
}

/** The most that each owner may hold of something. Its requests wait in line, and no other owner's affect them. */
export class Quota {
  readonly #most: number;
  readonly #loans = new Map<Borrower, { owner: Owner; amount: number }>();
  readonly #accounts = new Map<Owner, Account>();

  constructor(most: number) {
    this.#most = most;
  }

  /** Replaces a loan. Past its patience it still waits while its line moves, since that is no overload. */
  take(borrower: Borrower, amount: number, patienceMs: number): boolean | Promise<boolean> {
    this.giveBack(borrower);
    const { owner } = borrower;
    const account = this.#accounts.get(owner) ?? { held: 0, line: [], movedAt: -Infinity };
    this.#accounts.set(owner, account);
    const lend = (): true => {
      account.held += amount;
      this.#loans.set(borrower, { owner, amount });
      return true;
    };
    if (account.line.length === 0 && this.#hasRoom(account, amount)) return lend();

    return new Promise((resolve) => {
      const expire = (): void => {
        if (performance.now() - account.movedAt < STANDSTILL_MS) {
          expiry = setTimeout(expire, STANDSTILL_MS);
          return;
        }
        account.line.splice(account.line.indexOf(waiter), 1);
        resolve(false);
        this.#serve(owner, account);
      };
      let expiry = setTimeout(expire, patienceMs);
      const grant = (): void => {
        clearTimeout(expiry);
        resolve(lend());
      };
      const waiter = { amount, grant };
      account.line.push(waiter);
    });
  }

  /** Gives back all of a loan but `kept`. */
  giveBack(borrower: Borrower, kept = 0): void {
    const loan = this.#loans.get(borrower);
    if (!loan) return;
    const account = this.#accounts.get(loan.owner) as Account;
    account.held -= loan.amount - kept;
    loan.amount = kept;
    if (kept === 0) this.#loans.delete(borrower);
    this.#serve(loan.owner, account);
  }

  lentTo(borrower: Borrower): number {
    return this.#loans.get(borrower)?.amount ?? 0;
  }

  #hasRoom({ held }: Account, amount: number): boolean {
    return held === 0 || held + amount <= this.#most;
  }

  #serve(owner: Owner, account: Account): void {
    while (account.line[0] && this.#hasRoom(account, account.line[0].amount)) {
      account.line.shift()?.grant();
      account.movedAt = performance.now();
    }
    if (account.held === 0) this.#accounts.delete(owner);
  }
}
