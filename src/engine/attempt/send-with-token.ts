import { noAnswer } from '../../egress/answer.ts';
import type { Answer } from '../../egress/egress-client.ts';
import type { TokenFailure } from '../../egress/token-request.ts';
import type { AccessToken } from './access-tokens.ts';
import type { LoggedRequest } from './attempt-result.ts';

/** A request with its answer, or a failure before it: one entry of the log. */
export interface Exchange {
  answer: Answer;
  startedAt: Date;
  durationMs: number;
  /** Undefined if nothing was made ready for the receiver. */
  request?: LoggedRequest;
}

const WHY_AGAIN = 'The receiver answered 401 Unauthorized, so a new token was asked for.';
const NEW_TOKEN_REFUSED =
  'The receiver answered 401 Unauthorized, also to a new OAuth token. Check the scopes and the audience that it expects, and the secret that it verifies signatures with.';

/** One attempt at an endpoint with `oauth2`. A 401 gets one new token, and one more try. `noteRefused` gets that first exchange, whatever follows. */
export async function sendWithToken(
  getToken: (refused?: AccessToken) => Promise<AccessToken | TokenFailure>,
  send: (token: string) => Promise<Exchange>,
  noteRefused: (first: Exchange) => void,
): Promise<Exchange> {
  let used: AccessToken | undefined;
  const tryOnce = async (): Promise<Exchange> => {
    const [startedAt, start] = [new Date(), performance.now()];
    const got = await getToken(used);
    if ('error' in got)
      return {
        answer: noAnswer(got.error, got.timedOut),
        startedAt,
        durationMs: Math.round(performance.now() - start),
      };
    used = got;
    return send(got.token);
  };

  const first = await tryOnce();
  if (first.answer.status !== 401) return first;
  first.answer.error = WHY_AGAIN;
  noteRefused(first);
  const second = await tryOnce();
  if (second.answer.status === 401) second.answer.error = NEW_TOKEN_REFUSED;
  return second;
}
