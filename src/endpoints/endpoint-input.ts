import { z } from 'zod';
import { identifier, text } from '../input/text.ts';
import { PROFILE_NAMES } from '../profiles/profiles.ts';

const header = z.strictObject({
  name: z.string().trim().max(128),
  value: z
    .string()
    .max(4096)
    .optional()
    .describe('In a change, a header without a value keeps the one it has.'),
});

/** No field has a default here, so that a PATCH changes only what it names. */
const options = {
  url: text(100_000).trim().describe('https, with a name that resolves to public addresses only.'),
  eventTypes: z.array(z.string().max(200)).min(1, 'must list at least one type').max(1000),
  description: text(1000).nullable(),
  profile: z.enum(PROFILE_NAMES).describe('The wire format. Fixed at creation.'),
  isActive: z.boolean(),
  headers: z.array(header).max(20).nullable().describe('Sent on every attempt. Reads show the names only.'),
  retrySchedule: z
    .array(z.number().min(0.1).max(86_400))
    .max(30)
    .nullable()
    .describe("The seconds between attempts. null is the profile's."),
  maxConcurrency: z.int().min(1).max(1000).describe('The most attempts in flight at once, over all workers.'),
  rateLimit: z.number().min(0.01).max(100_000).nullable().describe('The most attempts started in a second.'),
  paused: z.boolean().describe('Events are queued, and nothing is sent.'),
  autoResume: z
    .boolean()
    .describe('Probe the endpoint if failures switch it off, and recover when it is back.'),
  secret: z.string().regex(/^[ -~]{16,256}$/, 'must be 16 to 256 printable ASCII characters'),
};

const optional = z.strictObject(options).partial();

export const newEndpoint = optional.extend({
  url: options.url,
  eventTypes: options.eventTypes,
  id: identifier.optional(),
});

export const endpointChange = optional.extend({
  rotateSecret: z.boolean().optional().describe('Replaces the secret, with `secret` if that is given.'),
});

export type NewEndpoint = z.output<typeof newEndpoint>;
export type EndpointChange = z.output<typeof endpointChange>;
export type HeaderInput = z.output<typeof header>;
