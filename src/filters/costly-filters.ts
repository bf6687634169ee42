import { Refusal } from '../errors/refusal.ts';
import type { Logger } from '../logging/logger.ts';
import { stopping, Thread } from '../threads/thread.ts';
import { lengthOf, type Question, type Reasons } from './event-filter.ts';

/** How long a request waits behind its own tenant's. Once it is first it has no limit, so it can succeed. */
const PATIENCE_MS = 10_000;
/** A waiting request holds memory that other tenants' requests need. Only a line's first may take it past this. */
const LINE_CHARACTERS = 2 ** 20;
/** What a request counts for in a line, besides its events. */
const REQUEST_CHARACTERS = 1024;

interface Request {
  questions: Question[];
  characters: number;
  /** One for each question that is answered whole. */
  answers: Reasons[];
  /** What has been answered of the next. */
  begun: Reasons;
  outcome: PromiseWithResolvers<Reasons[]>;
  expiry?: NodeJS.Timeout;
}

interface Line {
  tenantKey: number;
  requests: Request[];
  /** The thread time used, on a scale that it shares with the other lines. */
  spentMs: number;
}

/** The thread's heap is its own, so a question that fills it ends the thread and not the process. */
const HEAP_LIMITS = { maxOldGenerationSizeMb: 256, maxYoungGenerationSizeMb: 16 };

class FilterThread extends Thread<Question, Reasons> {
  constructor() {
    super(import.meta.dirname, { resourceLimits: HEAP_LIMITS });
  }

  /** Answers for the first of the rules, and for as many more as fit the turn. */
  takeTurn({ event: { type, data, changes, client }, rules }: Question): Promise<Reasons> {
    // Callers' objects hold more than this, and all that is posted is copied.
    return this.ask({
      event: { type, data, changes, client },
      rules: rules.map(({ filter, ignoreChangesTo }) => ({ filter, ignoreChangesTo })),
    });
  }
}

/**
 * Finishes the filters that are too costly for the event loop, on a thread that starts when first needed.
 * A tenant's requests go in order, and each turn goes to the tenant that has used least time.
 */
export class CostlyFilters {
  readonly #log: Pick<Logger, 'warn'>;
  readonly #lines = new Map<number, Line>();
  #thread: FilterThread | undefined;
  #isClosed = false;

  constructor(log: Pick<Logger, 'warn'>) {
    this.#log = log;
  }

  /** The true answer to each question, or else a 503. */
  async answer(tenantKey: number, questions: Question[]): Promise<Reasons[]> {
    if (questions.length === 0) return [];
    const characters = questions.reduce((sum, { event }) => sum + lengthOf(event), REQUEST_CHARACTERS);
    const outcome = Promise.withResolvers<Reasons[]>();
    const request: Request = { questions, characters, answers: [], begun: [], outcome };
    const line = this.#lines.get(tenantKey);
    if (line) waitIn(line, request);
    else {
      const rival = this.#leastSpent();
      // A newcomer starts level with the rival that has used least: idleness earns no credit.
      this.#lines.set(tenantKey, { tenantKey, requests: [request], spentMs: rival?.spentMs ?? 0 });
      if (!rival) void this.#serveLines();
    }
    return outcome.promise;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#thread?.stop();
  }

  async #serveLines(): Promise<void> {
    for (let line = this.#leastSpent(); line; line = this.#leastSpent()) {
      const request = line.requests[0] as Request;
      const startedAt = performance.now();
      const isOver = await this.#takeTurn(request).catch((error: unknown) => {
        request.outcome.reject(this.#refusalFor(error, line.tenantKey));
        return true;
      });
      line.spentMs += performance.now() - startedAt;
      if (!isOver) continue;
      line.requests.shift();
      clearTimeout(line.requests[0]?.expiry);
      if (line.requests.length === 0) this.#lines.delete(line.tenantKey);
    }
  }

  /** Says whether the request is answered. */
  async #takeTurn({ questions, answers, begun, outcome }: Request): Promise<boolean> {
    if (this.#isClosed) throw new Error('The filter thread is closed.');
    if (!this.#thread?.isAlive) this.#thread = new FilterThread();
    const { event, rules } = questions[answers.length] as Question;
    begun.push(...(await this.#thread.takeTurn({ event, rules: rules.slice(begun.length) })));
    if (begun.length === rules.length) answers.push(begun.splice(0));
    if (answers.length < questions.length) return false;
    outcome.resolve(answers);
    return true;
  }

  #leastSpent(): Line | undefined {
    let least: Line | undefined;
    for (const line of this.#lines.values()) if (!least || line.spentMs < least.spentMs) least = line;
    return least;
  }

  #refusalFor(error: unknown, tenantKey: number): Refusal {
    if (this.#isClosed) return stopping();
    this.#log.warn({ err: error, tenantKey }, 'request refused: a filter could not be finished');
    return new Refusal('unavailable', "An endpoint's filter could not be finished. Try again shortly.");
  }
}

function waitIn({ requests }: Line, request: Request): void {
  const refuse = (): void =>
    request.outcome.reject(
      new Refusal('unavailable', 'Too many events are waiting for costly filters. Try again shortly.'),
    );
  if (requests.reduce((sum, { characters }) => sum + characters, request.characters) > LINE_CHARACTERS) {
    refuse();
    return;
  }
  requests.push(request);
  request.expiry = setTimeout(() => {
    requests.splice(requests.indexOf(request), 1);
    refuse();
  }, PATIENCE_MS);
}
