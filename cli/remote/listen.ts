import { hkdfSync } from 'node:crypto';
import type { GetSourceResult } from '../../client/hookwright.ts';
import { entriesFor, subscribesTo } from '../../src/input/subscription.ts';
import { SECRET_BYTES } from '../../src/profiles/algorithms.ts';
import { SENDERS } from '../../src/senders/built-in-senders.ts';
import { OWN_SCHEME } from '../../src/senders/definition.ts';
import { formatOfProfile, senderFormatOf } from '../../src/senders/sender-format.ts';
import { CommandError } from './command-error.ts';
import { fetchProfile } from './fetch-profile.ts';
import { forwardEvent } from './forward-event.ts';
import { receiverUrl } from './local-receiver.ts';
import { outageRemarks } from './outage-remarks.ts';
import type { Remote } from './remote-command.ts';
import { profileSigner, type Signer, senderSigner } from './signers.ts';
import { stopSignal } from './stop-signal.ts';

export interface ListenOptions {
  path?: string;
  source?: string;
  events?: string[];
  profile?: string;
  secret?: string;
  after: string;
}

/** The same for the same key. Neither the key nor this follows from the other's hash. */
function stableSecret(signer: Signer, key: string): string {
  return signer.secretOf(Buffer.from(hkdfSync('sha256', key.trim(), 'hookwright listen', '', SECRET_BYTES)));
}

async function fetchSigner(
  { client }: Remote,
  source: GetSourceResult | undefined,
  chosen: string | undefined,
): Promise<Signer> {
  if (!source) return profileSigner(await fetchProfile(client, chosen));
  const name = chosen ?? source.profile ?? OWN_SCHEME;
  if (name === OWN_SCHEME && source.scheme)
    return senderSigner(name, senderFormatOf(name, JSON.stringify(source.scheme)));
  const format = SENDERS.has(name) ? senderFormatOf(name) : formatOfProfile(await fetchProfile(client, name));
  return senderSigner(name, format);
}

/** A mistyped name would otherwise be silence. A source's types are in no catalog. */
async function checkTypes({ client }: Remote, types: string[]): Promise<void> {
  const unknown = new Set(types);
  for await (const { name } of client.listEventTypes({ limit: 200 }))
    for (const entry of entriesFor(name)) unknown.delete(entry);
  if (unknown.size > 0)
    throw new CommandError(`The catalog lacks ${[...unknown].join(', ')}. See: hookwright events types`);
}

export async function listen(remote: Remote, target: string, options: ListenOptions): Promise<void> {
  const { client, output } = remote;
  const url = receiverUrl(target.trim(), options.path);
  const source = options.source === undefined ? undefined : await client.getSource(options.source);
  if (options.events && !source) await checkTypes(remote, options.events);
  const signer = await fetchSigner(remote, source, options.profile);
  const secret = options.secret ?? stableSecret(signer, process.env.HOOKWRIGHT_KEY ?? '');
  const refusal = secret ? signer.refuseSecret(secret) : 'secret is empty.';
  if (refusal) throw new CommandError(`--${refusal}`);

  // This first call gives up on a wrong URL or key. Those that follow wait for the API to come back.
  const start = await client.readEventFeed({ after: options.after, limit: 1 });
  let after = options.after === 'now' ? start.nextCursor : options.after;
  const signal = stopSignal();
  const publicKey = signer.publicKeyOf?.(secret);
  const shownSecret = options.secret === undefined && !publicKey ? secret : undefined;
  const key = publicKey
    ? `for the public key ${publicKey}`
    : `with ${shownSecret ? `the secret ${secret}` : 'your secret'}`;
  await output.result(`Ready. Posting to ${url.origin}${url.pathname}, signed as ${signer.name} ${key}`, {
    ready: true,
    url: url.origin + url.pathname,
    profile: signer.name,
    secret: shownSecret,
    publicKey,
  });

  const outage = outageRemarks(output, 'Trying again; no event will be missed.', 'Connected again.');
  try {
    for await (const page of client.followEventFeed({ after }, { signal, onRetry: outage.away })) {
      outage.back();
      for (const event of page.data) {
        const isWanted =
          event.sourceId === (source?.id ?? null) &&
          (!options.events || subscribesTo(options.events, event.type, Boolean(source)));
        if (isWanted && !event.erased)
          await forwardEvent(event, page, { url, signer, secret, output, signal });
      }
      after = page.nextCursor;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    output.remark(`Stopped. To go on from here, add --after ${after}`);
  }
}
