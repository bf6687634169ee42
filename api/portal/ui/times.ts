import { type Html, html } from './html.ts';

/** Rounded, like `40 s`, `3 min`, `1 h 56 min` or `2 d 4 h`. */
export function roughly(seconds: number): string {
  const both = (amount: number, size: number, large: string, small: string): string =>
    `${Math.floor(amount / size)} ${large}${amount % size ? ` ${amount % size} ${small}` : ''}`;
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${Math.floor(seconds)} s`;
  if (minutes < 60) return `${minutes} min`;
  return minutes < 24 * 60 ? both(minutes, 60, 'h', 'min') : both(Math.round(seconds / 3600), 24, 'd', 'h');
}

/** Like `31 Dec 2026, 09:30:00 UTC`. */
export function exactly(time: Date): string {
  return time.toUTCString().replace(/^\w+, 0?(.+) (\S+) GMT$/, '$1, $2 UTC');
}

export function moment(time: Date): Html {
  return html`<time datetime="${time.toISOString()}">${exactly(time)}</time>`;
}

/** Like `3 min ago` while its part of the page is being refreshed. At any other time the styles show it exactly. */
export function relative(time: Date): Html {
  const seconds = Math.round((time.getTime() - Date.now()) / 1000);
  const words =
    seconds > 0 ? `in ${roughly(seconds)}` : seconds > -5 ? 'just now' : `${roughly(-seconds)} ago`;
  return html`<time datetime="${time.toISOString()}" title="${exactly(time)}"><span class="near">${words}</span><span class="exact">${exactly(time)}</span></time>`;
}

/** The "3 min ago" alone, for beside a `moment`. It shows only while it is being refreshed. */
export function age(time: Date): Html {
  return html`<span class="age">${relative(time)}</span>`;
}
