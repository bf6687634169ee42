import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import type { Services, TenantRef } from '../../src/context/context.ts';
import {
  endGrant,
  type Grant,
  issueSession,
  presentGrant,
  type StoredGrant,
} from '../../src/portal/grants.ts';
import { publicUrl } from '../../src/settings/read-settings.ts';
import type { Settings } from '../../src/settings/settings-schema.ts';
import type { Outcome, Visit } from './page.ts';

const COOKIE = 'hookwright_session';

/** The path of PUBLIC_URL, which a proxy takes off before a request gets here. */
export function rootOf(settings: Settings): string {
  return new URL(publicUrl(settings)).pathname.replace(/\/$/, '');
}

/** Each tenant, and the operator, has a path and a cookie for that path alone, so tabs can't cross. */
export function baseOf(settings: Settings, tenant: Pick<TenantRef, 'id'> | null): string {
  return rootOf(settings) + (tenant ? `/portal/${tenant.id}` : '/operator');
}

export async function startSession(
  c: Context,
  { db, settings }: Services,
  tenant: TenantRef | null,
  grant: Grant,
): Promise<void> {
  const { token } = await issueSession(db, tenant, grant);
  setCookie(c, COOKIE, token, {
    path: baseOf(settings, tenant),
    httpOnly: true,
    // Strict would hide the session from a link in the operator's product or in an alert mail.
    sameSite: 'Lax',
    secure: new URL(publicUrl(settings)).protocol === 'https:',
  });
}

export async function findSession(
  c: Context,
  { db, settings }: Services,
  tenant: TenantRef | null,
): Promise<StoredGrant | undefined> {
  const token = getCookie(c, COOKIE);
  if (!token) return undefined;
  return presentGrant(db, settings.ADMIN_TOKEN, { kind: 'session', token, tenantKey: tenant?.key ?? null });
}

export async function signOut({ http, context, session, base }: Visit): Promise<Outcome> {
  await endGrant(context, session);
  deleteCookie(http, COOKIE, { path: base });
  return { to: base };
}
