import { setTimeout as sleep } from 'node:timers/promises';
import { HookwrightError } from './hookwright-error.ts';
import { type Page, Pages } from './pages.ts';
import { writeJson } from './raw-json.ts';
import { readAnswer } from './read-answer.ts';

const FIRST_GAP_MS = 250;
const LONGEST_GAP_MS = 8000;
/** A longer `Retry-After` is for the caller to sit out. */
const LONGEST_RETRY_AFTER_SECONDS = 60;

export interface CallOptions {
  /** With the admin or publish token: the tenant to act as. */
  tenantId?: string | undefined;
  /** For each try. The default is 30,000. */
  timeoutMs?: number | undefined;
  /** Further tries of a call that is safe to repeat, or got a 429. The default is 4, and `Infinity` never gives up. */
  retries?: number | undefined;
  /** Is told of each failure that will be followed by another try. */
  onRetry?: ((error: HookwrightError, delayMs: number) => void) | undefined;
  signal?: AbortSignal | undefined;
}

export interface PublishOptions extends CallOptions {
  /** A later call with this key and the same events publishes nothing, and answers with the same ids. */
  idempotencyKey?: string | undefined;
}

export interface ClientOptions extends CallOptions {
  /** The default is `HOOKWRIGHT_URL`, and then `http://127.0.0.1:8080`. */
  url?: string | undefined;
  /** An API key, the publish token or the admin token. The default is `HOOKWRIGHT_KEY`. */
  key?: string | undefined;
}

export interface Call {
  method: string;
  /** With parameters as `:id`. */
  path: string;
  params?: string[];
  query?: object | undefined;
  body?: unknown;
  /** Making the call twice does what making it once does. */
  repeatable?: boolean;
  idempotencyKey?: string | undefined;
}

const badCall = (message: string): HookwrightError => new HookwrightError(message, { code: 'bad_call' });

/** Makes calls over HTTP, and repeats those that are safe to repeat. */
export class Transport {
  readonly url: string;
  readonly #key: string;
  readonly #defaults: CallOptions;

  constructor({ url, key, ...defaults }: ClientOptions = {}) {
    const base = (url ?? process.env.HOOKWRIGHT_URL)?.trim() || 'http://127.0.0.1:8080';
    if (!/^https?:\/\/[^@?#]+$/i.test(base) || !URL.canParse(base)) {
      throw badCall(
        'The URL (HOOKWRIGHT_URL) must be like https://hooks.example.com, with no user or query.',
      );
    }
    this.url = base.replace(/(\/v1)?\/*$/, '');
    this.#key = (key ?? process.env.HOOKWRIGHT_KEY ?? '').trim();
    if (!this.#key) throw badCall('There is no key. Set HOOKWRIGHT_KEY to an API key or the admin token.');
    if (!/^[!-~]+$/.test(this.#key)) throw badCall('The key holds a space or a character that no key has.');
    this.#defaults = defaults;
  }

  protected async call<Result>(call: Call, options: CallOptions = {}): Promise<Result> {
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    const all: CallOptions = { ...this.#defaults, ...Object.fromEntries(given) };
    const { tenantId, timeoutMs = 30_000, retries = 4, onRetry, signal } = all;
    if (tenantId !== undefined && !/^[!-~]+$/.test(tenantId))
      throw badCall('That is not the id of a tenant.');
    const idempotencyKey = call.idempotencyKey ?? undefined;
    // fetch would take any other for a failed connection. The API has the rest of the rule.
    if (idempotencyKey !== undefined && !/^[ -~]+$/.test(idempotencyKey))
      throw badCall('The idempotency key must be printable ASCII, and not empty.');
    // The time that the feed is asked to wait doesn't count against it.
    const waitMs = 1000 * (Number(Reflect.get(call.query ?? {}, 'wait')) || 0);
    const url = this.url + pathOf(call) + queryOf(call);
    const request = {
      method: call.method,
      headers: {
        authorization: `Bearer ${this.#key}`,
        'content-type': 'application/json',
        ...(tenantId && { 'x-tenant-id': tenantId }),
        ...(idempotencyKey !== undefined && { 'idempotency-key': idempotencyKey }),
      },
      body: call.body === undefined ? null : writeJson(call.body),
    };
    for (let tried = 0; ; tried++) {
      try {
        return (await tryOnce(url, request, timeoutMs + waitMs, signal)) as Result;
      } catch (error) {
        if (!(error instanceof HookwrightError && error.transient)) throw error;
        // A 429 says that nothing was done, so any call may be made again.
        if (!call.repeatable && error.status !== 429) throw error;
        const { retryAfter = 0 } = error;
        if (tried >= retries || (retryAfter > LONGEST_RETRY_AFTER_SECONDS && retries < Infinity)) throw error;
        const gapMs = Math.min(FIRST_GAP_MS * 2 ** tried, LONGEST_GAP_MS);
        const askedMs = Math.min(retryAfter, LONGEST_RETRY_AFTER_SECONDS) * 1000;
        const delayMs = Math.max(gapMs, askedMs) * (1 + Math.random() / 4);
        onRetry?.(error, delayMs);
        // If the signal ends the pause, the next try reports it.
        await sleep(delayMs, undefined, { signal }).catch(() => {});
      }
    }
  }

  protected list<Item>(call: Call, options?: CallOptions): Pages<Item> {
    return new Pages((cursor) =>
      this.call<Page<Item>>(cursor ? { ...call, query: { ...call.query, cursor } } : call, options),
    );
  }
}

function pathOf({ path, params = [] }: Call): string {
  let next = 0;
  return path.replace(/:(\w+)/g, (_, name: string) => {
    const value = params[next++];
    // These would make the path that of another call.
    if (!value || value === '.' || value === '..')
      throw badCall(`${name} can't be ${JSON.stringify(value)}.`);
    return encodeURIComponent(value);
  });
}

function queryOf({ query = {} }: Call): string {
  const pairs = Object.entries(query)
    .filter(([, value]) => value != null)
    .map(([name, value]): [string, string] => [name, value instanceof Date ? value.toJSON() : String(value)]);
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : '';
}

async function tryOnce(
  url: string,
  request: RequestInit,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<unknown> {
  // Not AbortSignal.any, which in Node 20 leaves a trace on a long-lived signal for every call.
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const timer = setTimeout(end, Math.min(timeoutMs, 2 ** 31 - 1));
  signal?.addEventListener('abort', end);
  try {
    signal?.throwIfAborted();
    const response = await fetch(url, { ...request, redirect: 'manual', signal: ending.signal });
    return readAnswer(response, await response.text());
  } catch (cause) {
    if (cause instanceof HookwrightError) throw cause;
    if (signal?.aborted) throw new HookwrightError('The call was aborted.', { code: 'aborted', cause });
    const { origin } = new URL(url);
    if (ending.signal.aborted) {
      throw new HookwrightError(`${origin} did not answer within ${timeoutMs / 1000} s.`, {
        code: 'timeout',
      });
    }
    const { code, message } = ((cause as Error).cause ?? cause) as NodeJS.ErrnoException;
    throw new HookwrightError(`The connection to ${origin} failed (${code ?? message}).`, {
      code: 'connection_failed',
      cause,
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', end);
  }
}
