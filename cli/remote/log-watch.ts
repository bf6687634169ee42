import {
  type CallOptions,
  type Delivery,
  type Hookwright,
  HookwrightError,
  type ListDeliveriesQuery,
} from '../../client/hookwright.ts';

/** A delivery can commit this long after later ones: the longest that a statement may run. */
const LATE_COMMIT_MS = 20_000;
/** The same, and room for this machine's clock to be ahead of the server's. */
const REPLAY_MARGIN_MS = 120_000;
/** A delivery that moves on while these are read, in this order, is found by a later one. */
const UNFINISHED: Delivery['status'][] = ['pending', 'failed', 'delivering'];

export function stateOf(delivery: Delivery | undefined): string {
  return `${delivery?.status} ${delivery?.attemptCount} ${delivery?.lastAttemptAt}`;
}

/** Finds what has changed in the log. Only a new, an unfinished or a replayed delivery can have. */
export class LogWatch {
  readonly #client: Hookwright;
  readonly #filters: ListDeliveriesQuery;
  #known = new Map<string, Delivery>();
  #newestAt: number | undefined;
  #lookedAt = Date.now();
  #hasLooked = false;

  constructor(client: Hookwright, filters: Omit<ListDeliveriesQuery, 'status'>) {
    this.#client = client;
    this.#filters = filters;
  }

  /** The deliveries that are not as they were at the last look, oldest first. */
  async changes(options: CallOptions): Promise<Delivery[]> {
    const startedAt = Date.now();
    const found = new Map<string, Delivery>();
    const list = (query: ListDeliveriesQuery = {}): AsyncIterable<Delivery> =>
      this.#client.listDeliveries({ ...this.#filters, ...query, limit: 200 }, options);

    let newestAt = this.#newestAt;
    for await (const delivery of list()) {
      const createdAt = Date.parse(delivery.createdAt);
      newestAt = Math.max(newestAt ?? 0, createdAt);
      if (createdAt < (this.#hasLooked ? (this.#newestAt ?? 0) : newestAt) - LATE_COMMIT_MS) break;
      found.set(delivery.id, delivery);
    }
    const replayedSince = new Date(this.#lookedAt - REPLAY_MARGIN_MS);
    for (const query of [...UNFINISHED.map((status) => ({ status })), { replayedSince }]) {
      for await (const delivery of list(query)) found.set(delivery.id, delivery);
    }
    for (const { id, status } of this.#known.values()) {
      if (found.has(id) || !UNFINISHED.includes(status)) continue;
      const delivery = await this.#client.getDelivery(id, options).catch(unlessPurged);
      if (delivery) found.set(id, delivery);
    }

    const changed = [...found.values()].filter(
      (delivery) => stateOf(delivery) !== stateOf(this.#known.get(delivery.id)),
    );
    this.#known = found;
    this.#newestAt = newestAt;
    this.#lookedAt = startedAt;
    this.#hasLooked = true;
    return changed.sort((one, other) => (one.id < other.id ? -1 : 1));
  }
}

function unlessPurged(error: unknown): undefined {
  if (!(error instanceof HookwrightError && error.status === 404)) throw error;
}
