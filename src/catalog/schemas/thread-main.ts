// The entrypoint of a schema thread. It answers each task with its verdict, and is sent one at a time.
import { on } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import { Refusal } from '../../errors/refusal.ts';
import { CpuDeadline } from '../../threads/cpu-deadline.ts';
import type { ThreadAnswer } from '../../threads/timed-thread.ts';
import { Budget, TooCostly } from './budget.ts';
import { compileSchema, type SchemaCheck } from './compile-schema.ts';
import { readSchema } from './drafts.ts';
import { LIMITS_MS, PHASES, type Phase, type Task, type Verdict } from './thread-task.ts';

const CACHED_CHARACTERS = 2 * 2 ** 20;

const deadline = new CpuDeadline(PHASES, workerData);
const checks = new LRUCache<string, SchemaCheck>({
  max: 500,
  maxSize: CACHED_CHARACTERS,
  // The largest schemas are those that most need keeping.
  sizeCalculation: (_check, schema) => Math.min(schema.length, CACHED_CHARACTERS / 2),
});

async function judge({ schema, instance }: Task): Promise<Verdict> {
  let phase: Phase = 'compile';
  try {
    deadline.begin(phase, LIMITS_MS[phase]);
    const check = checks.get(schema) ?? compileSchema(await readSchema(schema), new Budget());
    checks.set(schema, check);
    phase = 'check';
    deadline.begin(phase, LIMITS_MS[phase]);
    if (instance) check(instance);
    return undefined;
  } catch (error) {
    if (error instanceof TooCostly) return { tooCostly: phase };
    if (error instanceof Refusal) return { field: error.field as string, message: error.message };
    throw error;
  } finally {
    deadline.clear();
  }
}

const port = parentPort as MessagePort;
for await (const [task] of on(port, 'message')) {
  port.postMessage({ result: await judge(task) } satisfies ThreadAnswer<Verdict>);
}
