import { type Html, html } from './html.ts';

const UNITS: [name: string, seconds: number][] = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
];

/** In its largest unit, like `3 min`. */
export function roughly(seconds: number): string {
  const [name, size] = UNITS.find(([, size]) => seconds >= size) ?? ['s', 1];
  return `${Math.floor(seconds / size)} ${name}`;
}

/** Like `31 Dec 2026, 09:30:00 UTC`. */
export function exactly(time: Date): string {
  return time.toUTCString().replace(/^\w+, 0?(.+) (\S+) GMT$/, '$1, $2 UTC');
}

export function moment(time: Date): Html {
  return html`<time datetime="${time.toISOString()}">${exactly(time)}</time>`;
}

export function relative(time: Date): Html {
  const seconds = Math.round((time.getTime() - Date.now()) / 1000);
  const words =
    seconds > 0 ? `in ${roughly(seconds)}` : seconds > -5 ? 'just now' : `${roughly(-seconds)} ago`;
  return html`<time datetime="${time.toISOString()}" title="${exactly(time)}">${words}</time>`;
}

/** Without loss, in the form that `readDuration` takes. */
export function writeDuration(seconds: number): string {
  const [name, size] = UNITS.find(([, size]) => seconds % size === 0) ?? ['s', 1];
  return `${seconds / size}${name[0]}`;
}

/** Seconds, from `90`, `90s`, `5 min` or `2 hours`. Other text comes back as it is, for a schema to refuse. */
export function readDuration(text: string): number | string {
  const [, amount, unit = 's'] =
    /^(\d*\.?\d+) *(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)?$/.exec(text.toLowerCase()) ??
    [];
  const size = UNITS.find(([name]) => name[0] === unit[0])?.[1];
  return amount && size ? Math.round(Number(amount) * size * 1000) / 1000 : text;
}
