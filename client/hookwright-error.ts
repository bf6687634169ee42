interface Details {
  code: string;
  status?: number | undefined;
  field?: string | undefined;
  retryAfter?: number | undefined;
  cause?: unknown;
}

/** Every failure of a call. */
export class HookwrightError extends Error {
  override readonly name = 'HookwrightError';
  /** The API's code, or the client's own: `connection_failed`, `timeout`, `aborted`, `bad_answer`, `bad_call`. */
  readonly code: string;
  /** The HTTP status, if an answer came. */
  readonly status: number | undefined;
  /** The dotted path of the input at fault, like `events.17.type`. */
  readonly field: string | undefined;
  /** The seconds that the server asked to be left alone for. */
  readonly retryAfter: number | undefined;

  constructor(message: string, { code, status, field, retryAfter, cause }: Details) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.status = status;
    this.field = field;
    this.retryAfter = retryAfter;
  }

  /** Nothing is wrong with the call, and it may work later. It may also have been carried out. */
  get transient(): boolean {
    if (this.status === undefined) return this.code === 'connection_failed' || this.code === 'timeout';
    return this.status === 408 || this.status === 429 || this.status >= 500;
  }
}
