import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FeedPage } from '../../client/hookwright.ts';
import { CommandError } from './command-error.ts';
import { post } from './local-receiver.ts';
import { outageRemarks } from './outage-remarks.ts';
import type { Output } from './output.ts';
import type { FeedEvent, Signer } from './signers.ts';

const RETRY_MS = 1000;

interface Listener {
  url: URL;
  signer: Signer;
  secret: string;
  output: Output;
  signal: AbortSignal;
}

/** Posts an event until the receiver answers, and prints that answer. */
export async function forwardEvent(event: FeedEvent, page: FeedPage, to: Listener): Promise<void> {
  const { url, signer, secret, output, signal } = to;
  const { id: eventId, type: eventType } = event;
  const body = signer.bodyOf(event, page);
  const delivery = { url: url.href, secret, body, eventId, eventType, deliveryId: randomUUID() };
  const outage = outageRemarks(output, 'Events wait, and none is lost.', 'The receiver is back.');
  for (let attempt = 1; ; attempt++) {
    const started = new Date();
    const request = signer.sign(event, { ...delivery, attempt, startedAt: started });
    const answer = await post(new URL(request.url), request.headers, body, signal).catch(
      (error: NodeJS.ErrnoException) => {
        signal.throwIfAborted();
        if (error instanceof CommandError) throw error;
        outage.away(new Error(`${url.host} does not answer (${error.code ?? error.message}).`));
      },
    );
    if (answer) {
      outage.back();
      const { status, excerpt } = answer;
      const durationMs = Date.now() - started.getTime();
      const line = `${started.toTimeString().slice(0, 8)}  ${status}  ${eventType}  ${eventId}  ${durationMs} ms  ${excerpt}`;
      const result = { eventId, eventType, status, durationMs, responseBody: excerpt };
      return output.result(line.trimEnd(), result, status < 300 ? 'green' : 'red');
    }
    await sleep(RETRY_MS, undefined, { signal });
  }
}
