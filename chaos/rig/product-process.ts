import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const CHECKOUT = join(import.meta.dirname, '../..');
/** A little longer than a process waits for its servers' answers. */
const READY_TIMEOUT_MS = 2500;
const STALLED = '"error":"This worker stalled during the attempt."';

/** One `hookwright api` or `hookwright worker` that can be killed, frozen and started again. */
export class ProductProcess {
  readonly name: string;
  /** What it should never do: log an error, or end unasked once it has started. */
  readonly complaints: string[] = [];
  /** When it last logged an attempt, by `performance.now()`. */
  lastAttemptAt = 0;
  /** The attempts that it dropped because it had stood still. */
  readonly stalled: { eventId: string; endpointId: string }[] = [];
  readonly #role: string;
  readonly #env: NodeJS.ProcessEnv;
  #child: ChildProcess | undefined;
  #ended: Promise<unknown> = Promise.resolve();

  constructor(role: 'api' | 'worker', name: string, settings: Record<string, string>) {
    this.name = name;
    this.#role = role;
    this.#env = { NODE_COMPILE_CACHE: join(CHECKOUT, 'node_modules/.cache/node'), ...settings };
  }

  /** Rejects with what the process printed if it ends before it has started. */
  start(): Promise<void> {
    const child = spawn(process.execPath, [join(CHECKOUT, 'bin/hookwright.js'), this.#role], {
      env: this.#env,
    });
    this.#child = child;
    let started = false;
    let stderr = '';
    child.stderr.on('data', (chunk) => {
      stderr += chunk;
    });
    return new Promise((resolve, reject) => {
      createInterface(child.stdout).on('line', (line) => {
        if (line.includes(STALLED)) this.stalled.push(JSON.parse(line));
        if (line.endsWith('"msg":"attempt"}')) this.lastAttemptAt = performance.now();
        else if (line.startsWith('{"level":"error"')) this.complaints.push(`${this.name} logged ${line}`);
        else if (line.endsWith(`"msg":"${this.#role} started"}`)) {
          started = true;
          resolve();
        }
      });
      this.#ended = once(child, 'close').then(([code, signal]) => {
        const ending = `${this.name} ended with ${signal ?? code}: ${stderr.trim()}`;
        if (started && signal !== 'SIGKILL') this.complaints.push(ending);
        reject(new Error(ending));
      }, reject);
    });
  }

  /** A process that is dead or frozen is not. */
  isReady(): Promise<boolean> {
    const port = this.#env.WORKER_PORT ?? this.#env.PORT;
    return fetch(`http://127.0.0.1:${port}/readyz`, { signal: AbortSignal.timeout(READY_TIMEOUT_MS) }).then(
      ({ ok }) => ok,
      () => false,
    );
  }

  signal(signal: NodeJS.Signals): void {
    this.#child?.kill(signal);
  }

  async kill(): Promise<void> {
    this.signal('SIGKILL');
    await this.#ended;
  }
}
