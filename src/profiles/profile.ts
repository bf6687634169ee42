/** An event as a profile sees it. `data`, `changes` and `client` are JSON text, exactly as published. */
export interface EnvelopeEvent {
  id: string;
  type: string;
  occurredAt: Date;
  tenantId: string;
  organizationName: string;
  data: string;
  changes: string | null;
  client: string | null;
}

export interface SigningInput {
  body: Uint8Array;
  /** The current secret, then any that it still overlaps. */
  secrets: readonly [string, ...string[]];
  eventId: string;
  eventType: string;
  deliveryId: string;
  attempt: number;
  /** Unix seconds at the start of the attempt. */
  timestamp: number;
  /** The operator's word in header names. */
  brand: string;
}

export interface VerifyingInput {
  body: Uint8Array;
  header: (name: string) => string | undefined;
  secret: string;
  /** Unix seconds. */
  now: number;
  brand: string;
}

export type Verification = { ok: true } | { ok: false; reason: string };

/** One wire format, whole. The engine reads these fields and never looks at `name`. */
export interface Profile {
  name: string;
  /** Seconds between attempts. A delivery gets one attempt more than there are gaps. */
  retrySchedule: readonly number[];
  /** Failures in a row that switch an endpoint off. */
  failureLimit: number;
  envelope(event: EnvelopeEvent): string;
  /** Every header of the format, the signature included. */
  sign(input: SigningInput): Record<string, string>;
  verify(input: VerifyingInput): Verification;
  /** The lower-case names that `sign` sets, which an endpoint's own headers may not use. */
  headerNames(brand: string): string[];
  generateSecret(): string;
}
