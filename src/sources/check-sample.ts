import { z } from 'zod';
import type { TenantContext } from '../context/context.ts';
import { invalid } from '../errors/refusal.ts';
import { ifAhead } from '../input/time.ts';
import { explainSample } from '../senders/explain-sample.ts';
import { readForwarding } from '../senders/forwarding.ts';
import { findSource } from './find-sources.ts';
import { headerReaderOf, sourceUrl } from './live-sources.ts';
import { readEvent } from './read-event.ts';
import { arrivalOf, sampleInput } from './sample-input.ts';
import { newSource } from './source-input.ts';
import { chooseFormat, formatOf } from './source-profiles.ts';

export const checkInput = newSource
  .pick({ profile: true, scheme: true, secret: true, subjectsFrom: true })
  .extend({
    sourceId: z
      .uuid()
      .optional()
      .describe('Any of the other fields that is left out is as this source has it.'),
    request: sampleInput,
  });

export const checkView = z.object({
  accepted: z.boolean().describe('Whether the source would let it in now.'),
  signatureMatches: z.boolean().describe('Its signature, token or password is right, whatever its time.'),
  reason: z.string().nullable().describe('Why it would be refused.'),
  hints: z.array(z.string()),
  signedText: z.string().nullable().describe('What the signature is checked against.'),
  event: z
    .object({
      id: z.string().nullable().describe('Null if the sender gave none, so that no repeat would be dropped.'),
      idIsSigned: z.boolean().describe('If not, a repeat must have the same type and body too.'),
      type: z.string(),
      subjects: z.array(z.string()),
      forwardedHeaders: z.array(z.string()).describe('Those that would go on as they came.'),
    })
    .nullable()
    .describe('What it would become, if its signature matches.'),
});

export type CheckView = z.output<typeof checkView>;

function staleWords(seconds: number): string {
  const [amount, unit] = (
    [
      [86_400, 'day'],
      [3600, 'hour'],
      [60, 'minute'],
    ] as const
  )
    .map(([size, name]) => [Math.trunc(-seconds / size), name] as const)
    .find(([count]) => Math.abs(count) >= 2) ?? [0, 'minute'];
  const when = new Intl.RelativeTimeFormat('en').format(amount, unit);
  return `The signature is right, but its time is ${when}. A request is let in only within five minutes of its time.`;
}

/** Tries a request on a source, or on one that is yet to be made. It stores nothing. */
export async function checkSample(
  context: TenantContext,
  input: z.output<typeof checkInput>,
  { isPasted = false } = {},
): Promise<CheckView> {
  const { db, keyring, settings, tenant } = context;
  const source = input.sourceId === undefined ? undefined : await findSource(db, tenant, input.sourceId);
  const isAsStored = source && !input.scheme && (input.profile ?? source.profile) === source.profile;
  const format = isAsStored ? await formatOf(context, source) : await chooseFormat(context, input);

  const secret = input.secret ?? (source?.sealedSecret && keyring.open(source.sealedSecret));
  if (!secret) throw invalid('secret', 'secret is required to check a request.');
  const refusal = format.refuseSecret(secret);
  if (refusal) throw invalid('secret', refusal);
  const overlaps = !input.secret && source && ifAhead(source.previousSecretUntil);
  const previous = overlaps && source.sealedPreviousSecret ? [keyring.open(source.sealedPreviousSecret)] : [];
  const url = input.request.url ?? (source && sourceUrl(settings, source));
  if (format.signsUrl && !url)
    throw invalid('request.url', 'request.url is required, since this sender signs it.');

  const arrival = arrivalOf(input.request);
  const { verdict, body, staleBySeconds, signedText, hints } = await explainSample(
    format,
    {
      url: url ?? '',
      body: arrival.body,
      header: headerReaderOf(arrival),
      headerNames: Object.keys(arrival.headers),
      now: arrival.receivedAt,
      isPasted,
    },
    [secret, ...previous.filter((one) => !format.refuseSecret(one))],
    Boolean(input.scheme ?? (isAsStored && source.scheme)),
  );
  const explained = { hints, signedText: signedText ?? null };
  if (!verdict.ok)
    return { accepted: false, signatureMatches: false, reason: verdict.reason, ...explained, event: null };

  const subjectsFrom = input.subjectsFrom ?? source?.subjectsFrom ?? [];
  const event = await readEvent({ key: 0, tenantKey: tenant.key, format, subjectsFrom }, verdict.proven, {
    ...arrival,
    body,
  });
  return {
    accepted: staleBySeconds === undefined,
    signatureMatches: true,
    reason: staleBySeconds === undefined ? null : staleWords(staleBySeconds),
    ...explained,
    event: {
      id: event.mayRepeat ? event.id : null,
      idIsSigned: event.mayRepeat && !event.fingerprint,
      type: event.type,
      subjects: event.subjects ?? [],
      forwardedHeaders: Object.keys(readForwarding(event.forwarding).headers),
    },
  };
}
