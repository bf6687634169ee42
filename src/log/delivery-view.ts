import { z } from 'zod';
import { type Attempt, DELIVERY_STATUSES, type LoggedDelivery } from './delivery-entities.ts';

export const deliveryView = z.object({
  id: z.string(),
  endpointId: z.string(),
  eventId: z.string(),
  eventType: z.string(),
  status: z.enum(DELIVERY_STATUSES),
  attemptCount: z.int(),
  responseStatus: z.int().nullable(),
  responseBody: z.string().nullable().describe('The first 2,000 characters.'),
  lastError: z.string().nullable(),
  lastAttemptAt: z.date().nullable().describe('When the last attempt ended.'),
  nextAttemptAt: z.date().nullable(),
  createdAt: z.date(),
  receivedAt: z.date().describe('When its event was received, which is what `since` and `until` mean.'),
  erased: z.boolean().describe('Its event was erased, and with it the excerpts and errors.'),
});

export function showDelivery(delivery: LoggedDelivery): z.output<typeof deliveryView> {
  return {
    id: delivery.id,
    endpointId: delivery.endpointId,
    eventId: delivery.eventId,
    eventType: delivery.eventType,
    status: delivery.status,
    attemptCount: delivery.attemptCount,
    responseStatus: delivery.responseStatus ?? null,
    responseBody: delivery.responseBody ?? null,
    lastError: delivery.lastError ?? null,
    lastAttemptAt: delivery.lastAttemptAt ?? null,
    nextAttemptAt: delivery.nextAttemptAt ?? null,
    createdAt: delivery.createdAt,
    receivedAt: delivery.receivedAt,
    erased: delivery.erased,
  };
}

export const attemptView = z.object({
  attempt: z.int().describe('Its number, which starts from 1 again after a replay.'),
  probe: z.boolean().describe('Sent to a switched-off endpoint to see if it is back. It used up no attempt.'),
  startedAt: z.date(),
  durationMs: z.int(),
  address: z.string().nullable(),
  responseStatus: z.int().nullable(),
  responseBody: z.string().nullable(),
  error: z.string().nullable(),
});

export function showAttempt(attempt: Attempt): z.output<typeof attemptView> {
  return {
    attempt: attempt.number,
    probe: attempt.probe,
    startedAt: attempt.startedAt,
    durationMs: attempt.durationMs,
    address: attempt.address ?? null,
    responseStatus: attempt.responseStatus ?? null,
    responseBody: attempt.responseBody ?? null,
    error: attempt.error ?? null,
  };
}
