interface Account {
  /** The thread time used, on a scale that it shares with its rivals. */
  spentMs: number;
  /** Waiting or running. An account is forgotten at none. */
  unfinished: number;
}

interface SourceAccount<Run> extends Account {
  waiting: Set<Run>;
}

interface TenantAccount<Run> extends Account {
  sources: Map<string, SourceAccount<Run>>;
}

export interface Owned {
  tenantKey: number;
  /** Names what is run, such as a transform or a schema, for that tenant alone. */
  sourceKey: string;
}

/**
 * Waiting runs. The next belongs to the tenant that has used least time, and to that tenant's source that
 * has used least. By time and not by turns, so that a quick transform gets fifty runs to a loop's one.
 */
export class FairLine<Run extends Owned> {
  readonly #tenants = new Map<number, TenantAccount<Run>>();

  unfinished({ tenantKey, sourceKey }: Owned): { ofTenant: number; ofSource: number } {
    const tenant = this.#tenants.get(tenantKey);
    return { ofTenant: tenant?.unfinished ?? 0, ofSource: tenant?.sources.get(sourceKey)?.unfinished ?? 0 };
  }

  add(run: Run): void {
    const tenant = join(this.#tenants, run.tenantKey, { sources: new Map() });
    join(tenant.sources, run.sourceKey, { waiting: new Set<Run>() }).waiting.add(run);
  }

  /** The run keeps its account alive until `finish`. */
  take(mayStart: (run: Run) => boolean): Run | undefined {
    for (const tenant of leastSpentFirst(this.#tenants)) {
      for (const { waiting } of leastSpentFirst(tenant.sources)) {
        const [run] = waiting;
        if (!run || !mayStart(run)) continue;
        waiting.delete(run);
        return run;
      }
    }
    return undefined;
  }

  /** Once for each run, whether it was taken or gave up waiting. */
  finish(run: Run, spentMs: number): void {
    const tenant = leave(this.#tenants, run.tenantKey, spentMs);
    leave(tenant.sources, run.sourceKey, spentMs).waiting.delete(run);
  }
}

/** A newcomer starts level with the rival that has used least: idleness earns no credit. */
function join<Key, Kind extends Account>(
  accounts: Map<Key, Kind>,
  key: Key,
  empty: Omit<Kind, keyof Account>,
): Kind {
  const account =
    accounts.get(key) ??
    ({ ...empty, unfinished: 0, spentMs: leastSpentFirst(accounts)[0]?.spentMs ?? 0 } as Kind);
  accounts.set(key, account);
  account.unfinished++;
  return account;
}

function leave<Key, Kind extends Account>(accounts: Map<Key, Kind>, key: Key, spentMs: number): Kind {
  const account = accounts.get(key) as Kind;
  account.spentMs += spentMs;
  if (--account.unfinished === 0) accounts.delete(key);
  return account;
}

function leastSpentFirst<Kind extends Account>(accounts: Map<unknown, Kind>): Kind[] {
  return [...accounts.values()].sort((a, b) => a.spentMs - b.spentMs);
}
