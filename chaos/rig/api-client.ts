import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';

const AGAIN_MS = 200;

export interface CallOptions {
  /** Longer than any fault by default, so that a call which was given up can't take effect later. */
  timeoutMs?: number;
  /** Runs for each try that got no answer or a 503, and so may have taken effect or not. */
  onDoubt?(): void;
}

export class ApiError extends Error {
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

/** Calls the APIs in turn, as a careful client does: again and again, until one gives a real answer. */
export class ApiClient {
  readonly #urls: string[];
  readonly #token: string;
  readonly #signal: AbortSignal;
  #turn = 0;

  constructor(urls: string[], token: string, signal: AbortSignal) {
    this.#urls = urls;
    this.#token = token;
    this.#signal = signal;
  }

  withToken(token: string): ApiClient {
    return new ApiClient(this.#urls, token, this.#signal);
  }

  call<Answer>(method: string, path: string, body?: object, options: CallOptions = {}): Promise<Answer> {
    const headers = { authorization: `Bearer ${this.#token}`, 'content-type': 'application/json' };
    return this.send(method, path, { headers, body: body && JSON.stringify(body) }, options);
  }

  /** With these headers alone, so without the token. */
  async send<Answer>(
    method: string,
    path: string,
    { headers, body }: { headers: Record<string, string>; body?: string | Buffer },
    options: CallOptions = {},
  ): Promise<Answer> {
    for (let turn = this.#turn++; ; turn += 1) {
      const answer = await request(`${this.#urls[turn % this.#urls.length]}${path}`, {
        method,
        headers,
        body,
        headersTimeout: options.timeoutMs ?? 60_000,
        signal: this.#signal,
      })
        .then(async (response) => ({ status: response.statusCode, text: await response.body.text() }))
        .catch(() => undefined);
      if (answer && answer.status < 300) return JSON.parse(answer.text || 'null');
      if (answer && answer.status !== 503) {
        throw new ApiError(`${method} ${path} answered ${answer.status}: ${answer.text}`, answer.status);
      }
      options.onDoubt?.();
      await sleep(AGAIN_MS, undefined, { signal: this.#signal });
    }
  }
}
