import { LRUCache } from 'lru-cache';

const SPACING_MS = 5;

/**
 * Spaces out attempts to endpoints that have not answered this worker, or that timed out last time. Each
 * needs a new connection, and a wave of TLS handshakes would hold up the deliveries to everyone else.
 * The two kinds wait in separate lines, so that a new endpoint never queues behind hanging ones.
 */
export class Pacer {
  readonly #answers = new LRUCache<number, boolean>({ max: 100_000 });
  readonly #nextTurn = { unknown: 0, hanging: 0 };

  /** Takes a place in line, and returns how long to wait for it. */
  takeTurn(endpointKey: number): number {
    const answers = this.#answers.get(endpointKey);
    if (answers) return 0;
    const line = answers === undefined ? 'unknown' : 'hanging';
    const now = performance.now();
    const turn = Math.max(now, this.#nextTurn[line]);
    this.#nextTurn[line] = turn + SPACING_MS;
    return turn - now;
  }

  note(endpointKey: number, timedOut: boolean): void {
    this.#answers.set(endpointKey, !timedOut);
  }
}
