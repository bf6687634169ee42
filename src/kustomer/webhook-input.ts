import { z } from 'zod';
import { kustomerSet } from '../catalog/sets/kustomer.ts';
import { header, newEndpoint } from '../endpoints/endpoint-input.ts';
import { text } from '../input/text.ts';

export const KUSTOMER_EVENTS = kustomerSet().map(({ name }) => name);

export const newWebhook = z.strictObject({
  name: text(255).trim().min(1),
  url: newEndpoint.shape.url,
  events: z
    .array(z.enum(KUSTOMER_EVENTS, 'must be one of the events that GET /v1/outbound-webhooks/events lists'))
    .min(1)
    .max(100),
  headers: z.array(header).max(20).nullable().optional().describe('Reads show the names only.'),
  enabled: z.boolean().optional(),
});

export const webhookChange = newWebhook.partial();

export const appName = z.string().regex(/^\w[\w.-]{0,127}$/);

/** The list is required, or a misspelling of it would delete every webhook and its token. */
export const appDefinition = z.object({
  outboundWebhooks: z
    .array(newWebhook)
    .max(100)
    .superRefine((webhooks, context) => {
      const names = webhooks.map(({ name }) => name);
      const index = names.findIndex((name, at) => names.indexOf(name) < at);
      if (index >= 0) context.addIssue({ code: 'custom', path: [index, 'name'], message: 'is listed twice' });
    }),
});

export type NewWebhook = z.output<typeof newWebhook>;
export type WebhookChange = z.output<typeof webhookChange>;
