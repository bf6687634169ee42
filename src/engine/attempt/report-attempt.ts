import type { Logger } from '../../logging/logger.ts';
import type { Span } from '../../logging/tracer.ts';
import type { AttemptResult } from './attempt-result.ts';
import type { Claim } from './claim-deliveries.ts';

// What the operator's tools learn of an attempt. A URL's path and query stay out, since they may hold secrets.

export function logAttempt(log: Logger, claim: Claim, result: AttemptResult, recorded: boolean): void {
  const { outcome, number, status, durationMs, error } = result;
  const { endpoint, eventId, deliveryId } = claim;
  log[outcome === 'released' || !recorded ? 'warn' : 'info'](
    {
      tenantId: endpoint.tenantId,
      endpointId: endpoint.id,
      eventId,
      deliveryId,
      origin: endpoint.origin,
      attempt: number,
      probe: claim.probe || undefined,
      outcome,
      status,
      durationMs,
      // A transform's own message can quote the payload.
      error: result.transformFailed ? 'The transform failed.' : (error ?? undefined),
    },
    recorded ? 'attempt' : 'attempt not recorded: its lease had passed',
  );
}

export function endAttemptSpan(span: Span, claim: Claim, { outcome, number, status }: AttemptResult): void {
  span.end(
    {
      'hookwright.tenant.id': claim.endpoint.tenantId,
      'hookwright.endpoint.id': claim.endpoint.id,
      'hookwright.event.id': claim.eventId,
      'hookwright.event.type': claim.type,
      'hookwright.delivery.id': claim.deliveryId,
      'hookwright.attempt': number,
      'server.address': URL.parse(claim.endpoint.url)?.hostname,
      'http.response.status_code': status ?? undefined,
    },
    outcome === 'delivered' ? undefined : outcome,
  );
}
