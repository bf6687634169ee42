import type { Attempt, Delivery } from '../../client/hookwright.ts';
import { toSecond } from '../../src/input/words.ts';
import type { Columns } from './output.ts';

export const DELIVERY_COLUMNS: Columns<Delivery> = {
  TIME: ({ lastAttemptAt, createdAt }) => toSecond(lastAttemptAt ?? createdAt),
  DELIVERY: ({ id }) => id,
  // As wide as the longest, so that a followed log stays in line.
  STATUS: ({ status }) => status.padEnd('delivering'.length),
  TRIES: ({ attemptCount }) => attemptCount,
  TYPE: ({ eventType }) => eventType,
  ENDPOINT: ({ endpointId }) => endpointId,
  RESULT: ({ status, erased, lastError, responseStatus }) =>
    status === 'delivered' ? responseStatus : erased ? 'erased' : lastError,
};

export const ATTEMPT_COLUMNS: Columns<Attempt> = {
  ATTEMPT: ({ attempt, probe, tokenRefused }) =>
    `${probe ? 'probe' : attempt}${tokenRefused ? ', first try' : ''}`,
  ID: ({ id }) => id,
  CAUSE: ({ cause }) => cause,
  STARTED: ({ startedAt }) => startedAt,
  MS: ({ durationMs }) => durationMs,
  URL: ({ url }) => url,
  ADDRESS: ({ address }) => address,
  RESULT: ({ error, responseStatus }) => error ?? responseStatus,
  BODY({ responseBody, responseBodyCut }) {
    const shown = responseBody && [...responseBody].slice(0, 200).join('');
    return shown && (responseBodyCut || shown !== responseBody) ? `${shown}…` : shown;
  },
};
