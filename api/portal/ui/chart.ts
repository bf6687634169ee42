import { count } from '../../../src/input/words.ts';
import type { Hour } from '../../../src/portal/activity.ts';
import { type Html, html } from './html.ts';

const STEP = 10;
const HEIGHT = 100;
/** One failure among a million successes must still show. */
const LEAST_HEIGHT = 4;
/** A profile may allow a million failures. */
const MOST_MARKS = 20;

const clock = ({ start }: Hour): string => start.toISOString().slice(11, 16);

export function totals(hours: Hour[]): { succeeded: number; failed: number } {
  const sum = (kind: 'succeeded' | 'failed'): number => hours.reduce((total, hour) => total + hour[kind], 0);
  return { succeeded: sum('succeeded'), failed: sum('failed') };
}

const busiest = (hours: Hour[]): number => Math.max(...hours.map((hour) => hour.succeeded + hour.failed));

/** A bar for each hour, with its failures on top. */
export function bars(hours: Hour[]): Html {
  const scale = (HEIGHT - LEAST_HEIGHT) / busiest(hours);
  const heightOf = (attempts: number): number =>
    attempts && Math.max(LEAST_HEIGHT, Math.round(attempts * scale));
  const bar = (hour: Hour, index: number): Html => {
    const [good, bad] = [heightOf(hour.succeeded), heightOf(hour.failed)];
    const part = (kind: string, bottom: number, height: number): Html | false =>
      height > 0 &&
      html`<rect class="${kind}" x="${index * STEP + 1.5}" y="${HEIGHT - bottom - height}" width="7" height="${height}"/>`;
    return html`<g><title>${clock(hour)} UTC: ${count(hour.succeeded)} succeeded, ${count(hour.failed)} failed</title>${[
      part('idle', 0, good + bad ? 0 : 3),
      part('succeeded', 0, good),
      part('failed', good, bad),
    ]}</g>`;
  };
  const { succeeded, failed } = totals(hours);
  return html`<svg class="bars" viewBox="0 0 ${hours.length * STEP} ${HEIGHT}" preserveAspectRatio="none" role="img"
    aria-label="Last 24 hours: ${count(succeeded)} succeeded, ${count(failed)} failed">${hours.map(bar)}</svg>`;
}

export function chart(hours: Hour[]): Html {
  const most = busiest(hours);
  return html`<figure class="chart">
    <div class="ceiling">${most ? `${count(most)} an hour` : 'No attempts in the last 24 hours'}</div>
    ${bars(hours)}
    <figcaption>${hours.filter((_, index) => index % 6 === 0).map((hour, index) => html`<span>${clock(hour)}${index === 0 && ' UTC'}</span>`)}</figcaption>
  </figure>`;
}

/** It is empty only with no failure, and full only at the limit. */
export function failureMeter(failures: number, limit: number): Html {
  const length = Math.min(limit, MOST_MARKS);
  const filled = failures && Math.max(1, Math.floor((failures * length) / limit));
  const marks = Array.from(
    { length },
    (_, index) =>
      html`<rect class="${index < filled ? 'failed' : 'idle'}" x="${index * 5}" width="3.5" height="8"/>`,
  );
  return html`<svg class="meter" viewBox="0 0 ${length * 5} 8" preserveAspectRatio="none" aria-hidden="true">${marks}</svg>`;
}
