/**
 * Lets one new connection start in each turn of the event loop, origins taking turns. A TLS handshake costs
 * as much CPU as ten deliveries, so hundreds begun at once would stall everything else. An idle process turns
 * quickly, and is hardly held back. Whoever waits can take a connection that comes free meanwhile.
 */
export class ConnectTurns {
  readonly #lines = new Map<string, (() => void)[]>();
  #turnIsTaken = false;

  /** Resolves at the caller's turn, or when a connection to `origin` has come free. */
  wait(origin: string): Promise<void> | undefined {
    if (!this.#turnIsTaken) return void this.#takeTurn();
    return new Promise((resolve) => {
      const line = this.#lines.get(origin);
      if (line) line.push(resolve);
      else this.#lines.set(origin, [resolve]);
    });
  }

  /** Lets the first in an origin's line go, and sends the rest of it to the back. */
  release(origin: string): void {
    const line = this.#lines.get(origin);
    if (!line) return;
    this.#lines.delete(origin);
    line.shift()?.();
    if (line.length > 0) this.#lines.set(origin, line);
  }

  #takeTurn(): void {
    this.#turnIsTaken = true;
    setImmediate(() => {
      this.#turnIsTaken = false;
      const [origin] = this.#lines.keys();
      if (origin === undefined) return;
      this.#takeTurn();
      this.release(origin);
    });
  }
}
