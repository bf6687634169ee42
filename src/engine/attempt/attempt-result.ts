import type { PrintedTemplate } from './request-template.ts';

/** What the log needs, beside the event, to show a request again. */
export interface LoggedRequest {
  template: PrintedTemplate;
  checksum: number;
  /** Any other body is the template's, filled in from the event. */
  transformed: Buffer | undefined;
}

export interface AttemptResult {
  deliveryId: string;
  tenantKey: number;
  endpointKey: number;
  lease: number;
  epoch: number;
  holds: number;
  inOrder: boolean;
  probe: boolean;
  cause: string | null;
  /** `released` is our own trouble: no attempt is used up, and the endpoint isn't blamed. */
  outcome: 'delivered' | 'failed' | 'abandoned' | 'released';
  retryInMs?: number;
  failureLimit?: number;
  /** The receiver asked for no more deliveries. */
  gone?: boolean;
  /** Left out unless the event is one of our own alerts. */
  isAlert?: true;
  transformFailed?: boolean;
  number?: number;
  startedAt?: Date;
  durationMs?: number;
  address?: string | null;
  status?: number | null;
  excerpt?: string | null;
  isCut?: true;
  error?: string | null;
  /** The receiver hung, or said that it is full. */
  overloaded?: true;
  /** The receiver asked to be left alone for this long. */
  holdMs?: number;
  request?: LoggedRequest;
  /** The same attempt's first request, whose token got a 401. It is logged, and counts for nothing. */
  refused?: AttemptResult;
}

/** The memory that a result holds until it is recorded. */
export const keptBytes = ({ request, refused }: AttemptResult): number =>
  (request ?? refused?.request)?.transformed?.length ?? 0;
