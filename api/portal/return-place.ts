// Someone who is signed out comes back, once signed in, to the page that they asked for.
import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import type { Settings } from '../../src/settings/settings-schema.ts';
import { cookieOptions, rootOf } from './session-cookie.ts';

const COOKIE = 'hookwright_place';
const KEPT_SECONDS = 15 * 60;
/** A proxy may refuse an answer whose headers pass 4 KiB. */
const LONGEST_COOKIE = 2500;

export function rememberPlace(c: Context, settings: Settings, base: string): void {
  const url = new URL(c.req.url);
  // A download would leave the sign-in on the screen.
  url.searchParams.delete('download');
  const place = rootOf(settings) + url.pathname + url.search;
  if (place === base || encodeURIComponent(place).length > LONGEST_COOKIE) takePlace(c, base);
  else setCookie(c, COOKIE, place, { ...cookieOptions(settings, base), maxAge: KEPT_SECONDS });
}

export function takePlace(c: Context, base: string): string {
  const place = getCookie(c, COOKIE);
  if (place !== undefined) deleteCookie(c, COOKIE, { path: base });
  return placeUnder(base, place);
}

/** The path and query of `place` if it lies under `base`, and else `base`. */
export function placeUnder(base: string, place = ''): string {
  const url = URL.parse(place, 'http://here.invalid');
  return url && `${url.pathname}/`.startsWith(`${base}/`) ? url.pathname + url.search : base;
}
