import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { isOutage } from '../../src/db/database-errors.ts';
import { Refusal, type RefusalKind } from '../../src/errors/refusal.ts';
import type { Logger } from '../../src/logging/logger.ts';
import { STATUSES, setRetryAfter } from '../error-response.ts';
import { inPageWords } from './forms/page-words.ts';

interface Failure {
  status: ContentfulStatusCode;
  title: string;
  message: string;
  advice: string;
}

const TITLE = "That didn't work";
const UNCHANGED = 'Nothing was changed.';
/** The answer to a commit can be lost. */
const UNKNOWN = "We can't tell whether it was done, so look in another tab before you try again.";

const WORDS: Partial<Record<RefusalKind, [title: string, advice: string]>> = {
  not_found: ['Not found', 'It may have been deleted or have expired. Test and live share nothing.'],
  missing_scope: ['Not allowed', 'Ask whoever gave you the link for one with more access.'],
  too_many_requests: ['Too many requests', `${UNCHANGED} Reload this page in a moment.`],
};

/** The one place where an error becomes a page's status and words. `hadBegun` says that a change was under way. */
export function failureOf(error: unknown, c: Context, log: Logger, hadBegun = false): Failure {
  if (error instanceof Refusal) {
    setRetryAfter(c, error);
    const [title, advice] = WORDS[error.kind] ?? [TITLE, UNCHANGED];
    return { status: STATUSES[error.kind], title, message: inPageWords(error), advice };
  }
  const advice = hadBegun ? UNKNOWN : UNCHANGED;
  if (isOutage(error)) {
    const outage = new Refusal('unavailable', 'The database is unavailable. Try again shortly.');
    return { ...failureOf(outage, c, log), advice };
  }
  log.error({ err: error, method: c.req.method, path: c.req.path }, 'page failed');
  return { status: 500, title: TITLE, message: 'Something went wrong on our side.', advice };
}
