import { RE2JS } from 're2js';
import { type Budget, TooCostly } from './budget.ts';
import { re2Syntax, withSurrogatesApart } from './re2-syntax.ts';

/** RE2's worst case, for one character and one instruction of its program. */
const MS_PER_STEP = 40e-6;
const COMPILE_MS_PER_PART = 3e-3;
const COMPILE_MS_PER_CHARACTER = 0.2e-3;
/** RE2 is far slower than RegExp, and the names of properties come again and again. */
const MOST_REMEMBERED = 20_000;
const LONGEST_REMEMBERED = 40;

/** Of all patterns together, so that a large catalog takes no more memory. */
const verdicts = new Map<Pattern, Map<string, boolean>>();
let remembered = 0;

/** Gives RegExp's verdicts, in time that grows with the text alone wherever RE2 can run the pattern. */
export class Pattern {
  readonly #native: RegExp;
  readonly #linear: RE2JS | undefined;
  readonly #budget: Budget;

  constructor(source: string, budget: Budget) {
    this.#native = lenientRegExp(source);
    this.#budget = budget;
    this.#linear = linearOf(this.#native, budget);
  }

  test(text: string): boolean {
    this.#budget.spend(1);
    if (text.length > LONGEST_REMEMBERED) return this.#match(text);
    let verdict = verdicts.get(this)?.get(text);
    if (verdict === undefined) {
      verdict = this.#match(text);
      if (++remembered % MOST_REMEMBERED === 0) verdicts.clear();
      verdicts.set(this, (verdicts.get(this) ?? new Map()).set(text, verdict));
    }
    return verdict;
  }

  /** Ajv tells patterns apart by this. */
  toString(): string {
    return String(this.#native);
  }

  #match(text: string): boolean {
    if (!this.#linear) {
      this.#budget.risk(Number.POSITIVE_INFINITY);
      return this.#native.test(text);
    }
    this.#budget.risk(text.length * this.#linear.programSize() * MS_PER_STEP);
    return this.#linear.test(this.#native.unicode ? text : withSurrogatesApart(text));
  }
}

/** Patterns are meant for Unicode mode, but many escape what that mode forbids to escape, like `\_`. */
function lenientRegExp(source: string): RegExp {
  try {
    return new RegExp(source, 'u');
  } catch {
    return new RegExp(source);
  }
}

function linearOf(native: RegExp, budget: Budget): RE2JS | undefined {
  try {
    budget.risk(native.source.length * COMPILE_MS_PER_PART);
    const { syntax, size } = re2Syntax(native, () => budget.risk(0));
    budget.risk(size * COMPILE_MS_PER_PART + syntax.length * COMPILE_MS_PER_CHARACTER);
    return RE2JS.compile(syntax);
  } catch (error) {
    if (error instanceof TooCostly) throw error;
    return undefined;
  }
}
