// A source's keys are all that a request is checked with: its secret, its scheme and its verify token.

import type { TenantContext } from '../context/context.ts';
import { invalid } from '../errors/refusal.ts';
import { ifAhead } from '../input/time.ts';
import type { Keyring } from '../secrets/keyring.ts';
import { kindOf } from '../senders/own-scheme.ts';
import type { SenderFormat } from '../senders/sender-format.ts';
import { readOwnScheme } from './scheme-input.ts';
import type { Source } from './source-entities.ts';
import type { SourceChange } from './source-input.ts';
import { formatOf } from './source-profiles.ts';
import { MOST_REFUSALS } from './write-tallies.ts';

export const NO_VERIFY_TOKEN = 'The source has no verify token yet.';
export const WRONG_VERIFY_TOKEN = "hub.verify_token is not the source's verify token.";

type Sealed = string | null | undefined;

/** Sealing gives another text each time, which would pass for a change. */
const sealUnlessSame = (keyring: Keyring, text: string, present: Sealed): string =>
  present && keyring.open(present) === text ? present : keyring.seal(text);

export function sealSecret(keyring: Keyring, format: SenderFormat, secret: string, present?: Sealed): string {
  const refusal = format.refuseSecret(secret);
  if (refusal) throw invalid('secret', refusal);
  return sealUnlessSame(keyring, secret, present);
}

export function sealVerifyToken(
  keyring: Keyring,
  { definition }: SenderFormat,
  token: string | null | undefined,
  present?: Sealed,
): string | null {
  if (token && !definition.hasVerifyToken)
    throw invalid('verifyToken', "verifyToken is only for Meta's handshake.");
  return token ? sealUnlessSame(keyring, token, present) : null;
}

/** Whether all that was refused since the keys last changed was refused for the verify token. A full list can't tell. */
async function refusedOnlyHandshakes({ db }: TenantContext, { key, rekeyedAt }: Source): Promise<boolean> {
  const since = await db.sql<{ reason: string }>(
    `select reason from sources, jsonb_to_recordset(refusals) listed(at timestamptz, reason text)
     where key = $1 and at >= coalesce($2::timestamptz, at)`,
    [key, rekeyedAt?.toISOString()],
  );
  return (
    since.length < MOST_REFUSALS &&
    since.every(({ reason }) => reason === NO_VERIFY_TOKEN || reason === WRONG_VERIFY_TOKEN)
  );
}

async function refuseTakenHeaders(
  { db }: TenantContext,
  source: Source,
  { headerNames }: SenderFormat,
): Promise<void> {
  const [taken] = await db.sql<{ id: string; name: string }>(
    `select id, name_of_header as name
     from endpoints, unnest(header_names || case when oauth2 is not null then '{authorization}'::text[] end) name_of_header
     where tenant_key = $1 and source_key = $2 and deleted_at is null and lower(name_of_header) = any($3) limit 1`,
    [source.tenantKey, source.key, headerNames],
  );
  if (taken)
    throw invalid(
      'scheme',
      `The endpoint ${taken.id} sets the header ${taken.name} itself. Change that first.`,
    );
}

/** Returns the format that the source has afterwards. */
async function changeScheme(tx: TenantContext, source: Source, change: SourceChange): Promise<SenderFormat> {
  const { scheme, secret, overlapSeconds } = change;
  if (scheme === undefined || (scheme === null && !source.scheme)) return formatOf(tx, source);
  if (!scheme || !source.scheme)
    throw invalid(
      'scheme',
      'A source keeps to either profile or scheme. Create another source for another sender.',
    );
  const format = readOwnScheme(scheme);
  await refuseTakenHeaders(tx, source, format);
  // A token goes on as it is, so whoever can't read a signing secret must not be able to turn it into one.
  const isOtherKind = kindOf(scheme) !== kindOf(JSON.parse(source.scheme));
  const suits = (sealed: string): boolean => !isOtherKind && !format.refuseSecret(tx.keyring.open(sealed));
  if (source.sealedSecret && !suits(source.sealedSecret)) {
    if (!secret)
      throw invalid('secret', "The present secret can't go along to this scheme. Give the secret again.");
    if (overlapSeconds)
      throw invalid('overlapSeconds', "The present secret doesn't suit this scheme, so it can't overlap.");
  }
  if (source.sealedPreviousSecret && !suits(source.sealedPreviousSecret))
    Object.assign(source, { sealedPreviousSecret: null, previousSecretUntil: null });
  source.scheme = JSON.stringify(scheme);
  return format;
}

function changeSecret(keyring: Keyring, source: Source, format: SenderFormat, change: SourceChange): void {
  const { secret, overlapSeconds } = change;
  const { sealedSecret, sealedPreviousSecret, previousSecretUntil } = source;
  if (secret === null && sealedSecret) throw invalid('secret', 'secret can be changed, but not removed.');
  if (!secret && overlapSeconds)
    throw invalid('overlapSeconds', 'overlapSeconds is taken only with a new secret.');
  if (!secret) return;
  source.sealedSecret = sealSecret(keyring, format, secret, sealedSecret);
  // A call that is made again must not end the overlap that it began.
  const isSame = source.sealedSecret === sealedSecret;
  const stillOverlapped = ifAhead(previousSecretUntil, source.updatedAt) ? sealedPreviousSecret : null;
  const overlapped = (overlapSeconds && (isSame ? stillOverlapped : sealedSecret)) || null;
  source.sealedPreviousSecret = overlapped;
  source.previousSecretUntil = overlapped
    ? new Date(source.updatedAt.getTime() + (overlapSeconds ?? 0) * 1000)
    : null;
}

/** Changes those of a locked source's keys that are given. */
export async function changeKeys(tx: TenantContext, source: Source, change: SourceChange): Promise<void> {
  const { scheme, sealedSecret, sealedVerifyToken } = source;
  const format = await changeScheme(tx, source, change);
  changeSecret(tx.keyring, source, format, change);
  if (change.verifyToken !== undefined)
    source.sealedVerifyToken = sealVerifyToken(tx.keyring, format, change.verifyToken, sealedVerifyToken);
  const verifiesOtherwise = source.scheme !== scheme || source.sealedSecret !== sealedSecret;
  // A new version has what is held tried again, as the same secret may ask once PUBLIC_URL is mended.
  if ((verifiesOtherwise || change.secret) && source.sealedSecret) source.secretVersion += 1;
  const hasNewToken = change.verifyToken && source.sealedVerifyToken !== sealedVerifyToken;
  if (verifiesOtherwise || (hasNewToken && (await refusedOnlyHandshakes(tx, source))))
    source.rekeyedAt = source.updatedAt;
}
