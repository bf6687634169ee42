import { z } from 'zod';
import type { Session } from '../db/database.ts';
import { invalid } from '../errors/refusal.ts';
import { capitalized } from '../input/words.ts';

export const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;
const DAY_NAMES = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];

const DAY_RULE = 'must be a day, like mon, or its number from 1 for Monday to 7';
const ZONE_RULE = 'must be UTC, or a time zone like Europe/Stockholm';

/** Sunday is 0 to some and 7 to others, and Monday is 1 to both. */
function readDay(given: string | number): (typeof DAYS)[number] | undefined {
  const text = String(given).trim().toLowerCase();
  if (/^[0-7]$/.test(text)) return DAYS[(Number(text) + 6) % 7];
  return text.length < 2 ? undefined : DAYS[DAY_NAMES.findIndex((name) => name.startsWith(text))];
}

const day = z
  .union([z.string(), z.int()], DAY_RULE)
  .refine((given) => readDay(given) !== undefined, DAY_RULE)
  .transform(readDay);

const clock = z
  .string()
  .trim()
  .regex(/^(([01]?\d|2[0-3])([:.][0-5]\d(:00)?)?|24([:.]00)?)$/, 'must be a time of day, like 09:00 or 17:30')
  .overwrite((text) => {
    const [hours = '', minutes = '00'] = text.split(/[:.]/);
    return `${hours.padStart(2, '0')}:${minutes}`;
  });

/** Not an offset or an abbreviation: those know no summer time, and PostgreSQL reads an offset's sign the other way. */
function isZone(name: string): boolean {
  try {
    return (
      /^(utc|[a-z]+(\/[\w+-]+)+)$/i.test(name) && Boolean(new Intl.DateTimeFormat('en', { timeZone: name }))
    );
  } catch {
    return false;
  }
}

export const businessHoursInput = z.strictObject({
  days: z
    .array(day)
    .min(1)
    .max(14)
    .transform((given) => DAYS.filter((known) => given.includes(known)))
    .describe('The days on which the hours begin, like `mon`.'),
  from: clock.refine((text) => text !== '24:00', 'must be before 24:00'),
  to: clock.describe('If it is not after `from`, it is on the next day.'),
  timeZone: z.string().trim().max(64).refine(isZone, ZONE_RULE),
});

export const businessHoursView = z.object({
  days: z.array(z.enum(DAYS)),
  from: z.string(),
  to: z.string(),
  timeZone: z.string(),
});

export type BusinessHours = z.output<typeof businessHoursView>;

/** It is PostgreSQL that counts the hours, and its list of zones is not Node's. */
export async function checkTimeZone(db: Session, { timeZone }: BusinessHours): Promise<void> {
  await db.sql('select now() at time zone $1', [timeZone]).catch((error: { code?: string }) => {
    if (error.code !== '22023') throw error;
    const field = 'expectEventsDuring.timeZone';
    throw invalid(field, `${field} is not known to the database by that name. Give the zone's present name.`);
  });
}

/** Like `Mon, Tue, Wed from 09:00 to 17:00 (Europe/Oslo)`. */
export function hoursInWords({ days, from, to, timeZone }: BusinessHours): string {
  return `${days.map(capitalized).join(', ')} from ${from} to ${to} (${timeZone})`;
}
