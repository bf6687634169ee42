import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import type { CookieOptions } from 'hono/utils/cookie';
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
  setCookie(c, COOKIE, token, cookieOptions(settings, baseOf(settings, tenant)));
}

export function cookieOptions(settings: Settings, path: string): CookieOptions {
  const secure = new URL(publicUrl(settings)).protocol === 'https:';
  // Strict would hide the session from a link in the operator's product or in an alert mail.
  return { path, httpOnly: true, sameSite: 'Lax', secure };
}

export const sessionToken = (c: Context): string | undefined => getCookie(c, COOKIE);

/** Has the browser send this request's session to another path too. */
export function extendSession(c: Context, settings: Settings, path: string): void {
  setCookie(c, COOKIE, sessionToken(c) ?? '', cookieOptions(settings, path));
}

export async function findSession(
  c: Context,
  { db, settings }: Services,
  tenant: TenantRef | null,
): Promise<StoredGrant | undefined> {
  const token = sessionToken(c);
  if (!token) return undefined;
  return presentGrant(db, settings.ADMIN_TOKEN, { kind: 'session', token, tenantKey: tenant?.key ?? null });
}

export async function signOut({ http, context, session, base }: Visit): Promise<Outcome> {
  await endGrant(context, session);
  deleteCookie(http, COOKIE, { path: base });
  return { to: base };
}
