import { z } from 'zod';

const FORM =
  'must be an ISO 8601 time with an offset, like 2026-01-31T09:30:00Z or 2026-01-31T10:30:00+01:00';

const DATE = /(?<year>\d{4})(?<dash>-?)(?<month>\d\d)\k<dash>(?<day>\d\d)/;
const CLOCK =
  /(?<hour>\d\d)(?<colon>:?)(?<minute>\d\d)(?:\k<colon>(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?/;
// A query string turns `+` into a space, so a space also serves as the sign.
const OFFSET = / ?(?:Z|UTC|GMT|(?:UTC|GMT)?(?<sign>[-−+ ])(?<hours>[01]\d|2[0-3])(?::?(?<minutes>[0-5]\d))?)/;
// Java adds `[Europe/Oslo]` and Go adds `CET`. The offset has already said all that matters.
const ZONE_NAME = /(?:\[[\w/+-]+\]| (?![AP]M)[A-Z]{3,5})?/;
const TIME = new RegExp(`^${DATE.source}[T ]${CLOCK.source}${OFFSET.source}${ZONE_NAME.source}$`, 'i');

/** Returns the instant, or the rule that the text breaks. Digits past the millisecond are dropped. */
function readTime(text: string): Date | string {
  const parts = TIME.exec(text.trim())?.groups;
  // In `09:30 15`, the 15 could be an offset or the seconds.
  if (!parts || (parts.sign === ' ' && !parts.second && !parts.minutes)) return FORM;
  const {
    year,
    month,
    day,
    hour,
    minute,
    second = '00',
    fraction = '',
    sign,
    hours = 0,
    minutes = 0,
  } = parts;

  const date = `${year}-${month}-${day}`;
  // Date has no leap seconds, and takes 30 February for a day in March.
  const seconds =
    second === '60' && minute === '59' ? '59.999' : `${second}.${fraction.padEnd(3, '0').slice(0, 3)}`;
  const local = Date.parse(`${date}T${hour}:${minute}:${seconds}Z`);
  if (Number.isNaN(local) || new Date(date).getUTCDate() !== Number(day)) {
    return 'must be a date and a time of day that exist';
  }

  const offsetMs = (Number(hours) * 60 + Number(minutes)) * 60_000;
  const instant = new Date(sign === '-' || sign === '−' ? local + offsetMs : local - offsetMs);
  const utcYear = instant.getUTCFullYear();
  return utcYear >= 1 && utcYear <= 9999 ? instant : 'must be in the years 0001 to 9999';
}

/** An instant, from text that says its offset. */
export const time = z
  .string(FORM)
  .meta({ format: 'date-time' })
  .transform((text, context) => {
    const read = readTime(text);
    if (read instanceof Date) return read;
    context.addIssue(read);
    return z.NEVER;
  });

export const timeRangeFields = { since: time.optional(), until: time.optional() };

export const timeRange = z
  .strictObject(timeRangeFields)
  .refine(({ since, until }) => !since || !until || since <= until, {
    path: ['until'],
    error: 'must not be before since',
  });

/** Null once it has come. */
export const ifAhead = (end: Date | null | undefined, now = new Date()): Date | null =>
  end && end > now ? end : null;
