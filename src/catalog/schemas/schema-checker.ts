import { hash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { invalid, Refusal } from '../../errors/refusal.ts';
import { ThreadPool } from '../../threads/thread-pool.ts';
import { Budget, TooCostly } from './budget.ts';
import { compileSchema, type Instance } from './compile-schema.ts';
import { readSchema } from './drafts.ts';
import { LIMITS_MS, PHASES, type Phase, type Task, type Verdict } from './thread-task.ts';

/** What may be done on the event loop. A check's steps are in proportion to what was published. */
const CHEAP_SCHEMA_CHARACTERS = 64 * 1024;
const CHEAP_COMPILE_STEPS = 700;
const CHEAP_DATA_CHARACTERS = 128 * 1024;
const CHEAP_STEPS = 2000;
const CHEAP_STEPS_PER_CHARACTER = 2;
/** A process's first compiling is slow, and each try leaves the next less to do. */
const COMPILE_TRIES = 4;

/** The operator's own place in the threads' line. No tenant has this key. */
const OPERATOR = 0;

/** Throws a refusal if the instance doesn't fit, or if no verdict could be had within the limits. */
export type Check = (instance: Instance, tenantKey: number) => Promise<void>;

/** Says whether the instance passed. If it couldn't tell, a thread must. */
type CheapCheck = (instance: Instance) => boolean;

/** Checks on the event loop what is cheap, and the rest on threads, under a time limit. */
export class SchemaChecker {
  readonly #pool = new ThreadPool<Task, Verdict, Phase>({
    folder: import.meta.dirname,
    phases: PHASES,
    resourceLimits: { maxOldGenerationSizeMb: 256, maxYoungGenerationSizeMb: 16, stackSizeMb: 16 },
    threadsPerTenant: 1,
    longestWaitMs: 5000,
    stuckAfterMs: 60_000,
    tooBusy: "Too many events are waiting for their type's schema to check them. Try again shortly.",
    overran: (phase) => ({ tooCostly: phase }),
    failedSlowly: (verdict) => verdict !== undefined && 'tooCostly' in verdict,
  });
  /** By the schema's text, so an entry never goes stale. */
  readonly #checks = new LRUCache<string, Promise<Check>>({
    max: 5000,
    memoMethod: (schema) => this.#prepare(schema),
  });
  /** One schema is compiled at a time, so that no turn of the event loop has two. */
  #compiling: Promise<unknown> = Promise.resolve();

  /** For a schema that was saved. */
  checkOf(schema: string): Promise<Check> {
    return this.#checks.memo(schema);
  }

  /** Throws a refusal if the schema can't be used, or the example doesn't fit it. */
  async vet(schema: string, example: Instance | undefined): Promise<void> {
    const cheapCheck = await this.#compileInTurn(schema);
    if (cheapCheck && (!example || cheapCheck(example))) return;
    await this.#askThread({ schema, instance: example }, OPERATOR, '');
  }

  close(): Promise<void> {
    return this.#pool.close();
  }

  async #prepare(schema: string): Promise<Check> {
    const cheapCheck = await this.#compileInTurn(schema);
    const schemaKey = hash('sha256', schema, 'base64');
    return async (instance, tenantKey) => {
      if (cheapCheck?.(instance)) return;
      // All that is posted is copied, and text is far quicker to copy than its value.
      const { root, json } = instance;
      await this.#askThread({ schema, instance: { root, json } }, tenantKey, schemaKey);
    };
  }

  #compileInTurn(schema: string): Promise<CheapCheck | undefined> {
    const compiled = this.#compiling.then(() => compileCheaply(schema));
    this.#compiling = compiled.catch(() => {});
    return compiled;
  }

  async #askThread(task: Task, tenantKey: number, schemaKey: string): Promise<void> {
    const verdict = await this.#pool
      .run(task, { tenantKey, sourceKey: `${tenantKey}:${schemaKey}` })
      .catch((error: NodeJS.ErrnoException): Verdict => {
        if (error.code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
        return { tooCostly: task.instance ? 'check' : 'compile' };
      });
    if (!verdict) return;
    if (!('tooCostly' in verdict)) throw invalid(verdict.field, verdict.message);
    throw tooCostly(verdict.tooCostly === 'check' ? task.instance?.root : undefined);
  }
}

async function compileCheaply(json: string): Promise<CheapCheck | undefined> {
  if (json.length > CHEAP_SCHEMA_CHARACTERS) return undefined;
  const schema = await readSchema(json);
  const budget = new Budget();
  for (let tries = 0; tries < COMPILE_TRIES; tries++) {
    await nextTurn();
    const check = unlessCostly(() => budget.within(CHEAP_COMPILE_STEPS, () => compileSchema(schema, budget)));
    if (!check) continue;
    return (instance) => {
      const { length } = instance.json;
      if (length > CHEAP_DATA_CHARACTERS) return false;
      const steps = CHEAP_STEPS + length * CHEAP_STEPS_PER_CHARACTER;
      return (
        unlessCostly(() => {
          budget.within(steps, () => check(instance));
          return true;
        }) ?? false
      );
    };
  }
  return undefined;
}

function unlessCostly<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof TooCostly) return undefined;
    throw error;
  }
}

/** With no `root`, it was the schema itself that took too long. */
function tooCostly(root: string | undefined): Refusal {
  const message = root
    ? `${root} could not be checked against the type's schema within the limits of ${LIMITS_MS.check / 1000} s and its memory. Send less in it, or simplify the schema: look for nested anyOf or oneOf, and for a pattern with lookaround or a backreference.`
    : `schema could not be compiled within the limits of ${LIMITS_MS.compile / 1000} s and its memory. Make it smaller, or nest fewer $refs in anyOf, oneOf and allOf.`;
  return new Refusal('too_large', message, { field: root ?? 'schema' });
}
