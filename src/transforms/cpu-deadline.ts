import { TOO_SLOW, TOO_SLOW_TO_PRINT, TOO_SLOW_TO_READ } from './limits.ts';

const OVERRUNS = { read: TOO_SLOW_TO_READ, run: TOO_SLOW, print: TOO_SLOW_TO_PRINT };
const PHASES = ['read', 'run', 'print'] as const;

export type Phase = (typeof PHASES)[number];

export function milliseconds({ user, system }: NodeJS.CpuUsage): number {
  return (user + system) / 1000;
}

/**
 * The CPU time by which a sandbox thread must end its phase, in memory that its owner sees too. Time spent
 * waiting for a core doesn't count, so a busy machine fails no transform.
 */
export class CpuDeadline {
  readonly shared: SharedArrayBuffer;
  /** One word, so that both halves change together: whole milliseconds × 4 + the phase. 0 is no deadline. */
  readonly #word: BigInt64Array;

  constructor(shared = new SharedArrayBuffer(8)) {
    this.shared = shared;
    this.#word = new BigInt64Array(shared);
  }

  /** On the sandbox's thread. */
  begin(phase: Phase, allowedMs: number): void {
    const deadline = Math.ceil(milliseconds(process.threadCpuUsage()) + allowedMs);
    Atomics.store(this.#word, 0, BigInt(deadline * 4 + PHASES.indexOf(phase)));
  }

  clear(): void {
    Atomics.store(this.#word, 0, 0n);
  }

  /** The sentence for a thread that has used `usedMs` in its life, if that is past the deadline. */
  overrun(usedMs: number): string | undefined {
    const word = Number(Atomics.load(this.#word, 0));
    return word > 0 && usedMs > Math.floor(word / 4) ? OVERRUNS[PHASES[word % 4] as Phase] : undefined;
  }
}
