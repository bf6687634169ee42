import { Refusal } from '../../errors/refusal.ts';
import type { Span } from '../../logging/tracer.ts';
import type { NewEvent } from './publish-events.ts';

/** The events are stored with the span, so that their attempts join its trace at any later time. */
export async function inPublishSpan<Receipts extends { id: string; deliveries: number }[]>(
  span: Span,
  events: NewEvent[],
  store: () => Promise<Receipts>,
): Promise<Receipts> {
  for (const event of events) event.traceparent = span.traceparent;
  const lone = events.length === 1 ? events[0] : undefined;
  const attributes = {
    'hookwright.events': events.length,
    'hookwright.event.id': lone?.id,
    'hookwright.event.type': lone?.type,
  };
  try {
    const receipts = await store();
    span.end({
      ...attributes,
      // A repeat under an idempotency key has the id of the first.
      'hookwright.event.id': lone && receipts[0]?.id,
      'hookwright.deliveries': receipts.reduce((sum, { deliveries }) => sum + deliveries, 0),
    });
    return receipts;
  } catch (error) {
    span.end(attributes, error instanceof Refusal ? error.kind : 'unavailable');
    throw error;
  }
}
