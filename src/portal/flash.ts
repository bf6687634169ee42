import type { Services } from '../context/context.ts';
import type { StoredGrant } from './grants.ts';

/** What a change has to say on the page that follows it. */
export interface Flash {
  text: string;
  failed?: boolean;
  /** The path of the form that was sent, whose draft the browser can now drop. */
  form?: string;
  secret?: { label: string; value: string; advice: string } | undefined;
}

type Store = Pick<Services, 'db' | 'keyring'>;

/** A flash waits in the session and not in a URL or a cookie, so that its secret can be shown only once. */
export async function leaveFlash(
  { db, keyring }: Store,
  { tokenHash }: StoredGrant,
  path: string,
  flash: Flash,
  { unlessOneWaits = false } = {},
): Promise<void> {
  await db.sql(
    `update portal_grants set flash = $2, flash_path = $3
     where token_hash = $1 and not ($4 and flash_path is not distinct from $3)`,
    [tokenHash, keyring.seal(JSON.stringify(flash)), path, unlessOneWaits],
  );
}

export async function takeFlash(
  { db, keyring }: Store,
  { tokenHash, flashPath }: StoredGrant,
  path: string,
): Promise<Flash | undefined> {
  if (flashPath !== path) return undefined;
  const [taken] = await db.sql<{ flash: string }>(
    `update portal_grants g set flash = null, flash_path = null
     from (select token_hash, flash from portal_grants where token_hash = $1 and flash_path = $2 for update) left_there
     where g.token_hash = left_there.token_hash returning left_there.flash`,
    [tokenHash, path],
  );
  return taken && JSON.parse(keyring.open(taken.flash));
}
