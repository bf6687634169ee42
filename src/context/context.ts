import type { Session } from '../db/database.ts';
import type { EgressClient } from '../egress/egress-client.ts';
import type { EngineContext } from '../engine/engine.ts';
import type { CostlyFilters } from '../filters/costly-filters.ts';
import type { Logger } from '../logging/logger.ts';
import type { Metrics } from '../logging/metrics.ts';
import type { Tracer } from '../logging/tracer.ts';
import type { Keyring } from '../secrets/keyring.ts';
import type { Settings } from '../settings/settings-schema.ts';
import type { Sandbox } from '../transforms/sandbox.ts';

/** What every server process has. */
export interface Services extends EngineContext {
  settings: Settings;
  log: Logger;
  keyring: Keyring;
  egress: EgressClient;
  sandbox: Sandbox;
  costlyFilters: CostlyFilters;
  metrics: Metrics;
  /** Only while traces are on. */
  tracer?: Tracer;
}

export const ENVIRONMENTS = ['test', 'live'] as const;
export type Environment = (typeof ENVIRONMENTS)[number];

/** A living tenant. Every finder takes one, so that none can reach across tenants by mistake. */
export interface TenantRef {
  key: number;
  id: string;
  organizationId: string;
  environment: Environment;
}

export const ACTOR_KINDS = ['key', 'admin', 'portal', 'system'] as const;

/** Who acts, as the audit log shows it. */
export interface Actor {
  kind: (typeof ACTOR_KINDS)[number];
  /** An API key's id, or a browser session's. A token has none. */
  id: string | null;
  /** A key's name, or the `user` of a portal link. */
  name: string | null;
}

/** A command on the server, or a worker. */
export const SYSTEM: Actor = { kind: 'system', id: null, name: null };

/**
 * What every change takes as its first argument: who acts, in which transaction, and for most, in which tenant.
 * The API and the portal make the same one. `inTransaction` gives a copy whose `db` is a transaction.
 */
export interface Context extends Services {
  actor: Actor;
  /** An edit calls this as soon as it has its lock. It refuses if what is stored is not what the caller expects. */
  precondition?: (db: Session) => Promise<void>;
}

export interface TenantContext extends Context {
  tenant: TenantRef;
}

/** For the changes that need no more than PostgreSQL, which a command can make without a server's settings. */
export interface DatabaseContext {
  actor: Actor;
  db: Session;
}
