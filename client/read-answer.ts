import { HookwrightError } from './hookwright-error.ts';
import { readJson } from './raw-json.ts';

interface ErrorBody {
  error?: { code?: string; message?: string; field?: string };
  /** The Kustomer-compatible calls answer in JSON:API. */
  errors?: {
    code?: string;
    title?: string;
    detail?: string;
    source?: { pointer?: string; parameter?: string };
  }[];
}

/** The body of a success. Any other answer is thrown. */
export function readAnswer({ ok, status, headers }: Response, text: string): unknown {
  if (status === 204) return undefined;
  const body = tryReading(text);
  if (ok && body) return body;
  const { error, errors } = (body ?? {}) as ErrorBody;
  const other = errors?.[0];
  const message =
    error?.message ??
    other?.detail ??
    other?.title ??
    `The answer, with status ${status}, is not one of Hookwright's. Check the URL, and any proxy on the way.`;
  throw new HookwrightError(message, {
    status,
    code: error?.code ?? other?.code ?? 'bad_answer',
    field: error?.field ?? other?.source?.parameter ?? other?.source?.pointer?.slice(1).replaceAll('/', '.'),
    retryAfter: secondsUntil(headers.get('retry-after') ?? ''),
  });
}

function tryReading(text: string): unknown {
  try {
    return readJson(text);
  } catch {
    return undefined;
  }
}

function secondsUntil(retryAfter: string): number | undefined {
  const seconds = /^\d+$/.test(retryAfter)
    ? Number(retryAfter)
    : (Date.parse(retryAfter) - Date.now()) / 1000;
  return seconds >= 0 ? seconds : undefined;
}
