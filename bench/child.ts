import { type ChildProcess, fork, type Serializable } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';

export interface Child {
  process: ChildProcess;
  ask<Reply>(question: Serializable): Promise<Reply>;
}

/** Starts one of the benchmark's own programs, which answers questions through `answerParent`. */
export async function startChild(file: string, env: Record<string, string>): Promise<Child> {
  const child = fork(join(import.meta.dirname, file), { env: { PATH: process.env.PATH, ...env } });
  const ended = once(child, 'exit').then(() => Promise.reject(new Error(`${file} ended`)));
  ended.catch(() => {});
  await Promise.race([once(child, 'message'), ended]);
  return {
    process: child,
    async ask<Reply>(question: Serializable) {
      child.send(question);
      const [{ reply }] = await Promise.race([once(child, 'message'), ended]);
      return reply as Reply;
    },
  };
}

/** Says that this program is ready, answers one question at a time, and ends with its parent. */
export function answerParent<Question>(answer: (question: Question) => unknown): void {
  process.on('message', async (question) => process.send?.({ reply: await answer(question as Question) }));
  process.on('disconnect', () => process.exit());
  process.send?.('ready');
}
