import type { Ledger } from './ledger.ts';
import type { Stage } from './stage.ts';
import type { Tenant } from './tenants.ts';

export interface ChaosOptions {
  seed: number;
  events: number;
  faults: number;
  /** How long publishing and faults go on. */
  seconds: number;
}

/** What the parts of one run share. */
export interface Run {
  options: ChaosOptions;
  stage: Stage;
  tenants: Tenant[];
  ledger: Ledger;
  startedAt: number;
  signal: AbortSignal;
  /** Rejects when the run is stopped. */
  sleep(ms: number): Promise<void>;
  tell(line: string): void;
}
