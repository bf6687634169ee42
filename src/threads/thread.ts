import { extname, join } from 'node:path';
import { Worker, type WorkerOptions } from 'node:worker_threads';
import { Refusal } from '../errors/refusal.ts';

export const stopping = (): Refusal =>
  new Refusal('unavailable', 'This process is stopping. Try again shortly.');

/** Runs a folder's `thread-main`, and asks it one thing at a time. Any fault ends it. */
export class Thread<Task, Answer> {
  isAlive = true;
  protected readonly worker: Worker;
  #answer: PromiseWithResolvers<Answer> | undefined;

  constructor(folder: string, options: Pick<WorkerOptions, 'resourceLimits' | 'workerData'>) {
    // A checkout runs the .ts files, and a package the compiled .js.
    const entrypoint = join(folder, `thread-main${extname(import.meta.filename)}`);
    this.worker = new Worker(entrypoint, { ...options, env: {}, execArgv: [] })
      .on('message', (answer: Answer) => this.#answer?.resolve(answer))
      .on('error', (error) => this.fail(error))
      .on('exit', () => this.fail(new Error('The thread ended.')));
  }

  async stop(): Promise<void> {
    this.isAlive = false;
    await this.worker.terminate();
  }

  protected ask(task: Task): Promise<Answer> {
    this.#answer = Promise.withResolvers();
    this.worker.postMessage(task);
    return this.#answer.promise;
  }

  protected fail(error: unknown): void {
    void this.stop();
    this.#answer?.reject(error);
  }
}
