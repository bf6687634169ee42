import type { Ledger } from './ledger.ts';
import type { PublishingClock } from './publishing-clock.ts';
import type { Stage } from './stage.ts';
import type { Tenant } from './tenants.ts';
import type { Part } from './topology.ts';

export interface ChaosOptions {
  seed: number;
  topology: Part[];
  events: number;
  faults: number;
  /** How long publishing takes, leaving aside waits for faults to end and for delivery to catch up. */
  seconds: number;
  endOauthLeases?: boolean;
}

/** What the parts of one run share. */
export interface Run {
  options: ChaosOptions;
  stage: Stage;
  tenants: Tenant[];
  ledger: Ledger;
  startedAt: number;
  clock: PublishingClock;
  signal: AbortSignal;
  /** Rejects when the run is stopped. */
  sleep(ms: number): Promise<void>;
  tell(line: string): void;
}
