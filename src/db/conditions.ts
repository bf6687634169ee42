/** Gathers the conditions of a query whose filters are optional, with their values bound. */
export class Conditions {
  readonly parameters: unknown[] = [];
  readonly #parts: string[] = [];

  /** Binds a value, and returns its placeholder. */
  bind(value: unknown): string {
    return `$${this.parameters.push(value)}`;
  }

  /** Adds the condition that `write` makes from the placeholders, unless a value is undefined. */
  add(write: (...places: string[]) => string, ...values: unknown[]): this {
    if (!values.includes(undefined)) this.#parts.push(write(...values.map((value) => this.bind(value))));
    return this;
  }

  toString(): string {
    return this.#parts.join(' and ');
  }
}
