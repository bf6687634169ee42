import { setTimeout as sleep } from 'node:timers/promises';
import type { Tenant } from './contender.ts';
import { now } from './payload.ts';

export interface Pace {
  clients: number;
  /** 1 uses the call for a single event. */
  batch: number;
}

export const BATCHES: Pace = { clients: 4, batch: 100 };
export const SINGLES: Pace = { clients: 64, batch: 1 };

/** Each client sends its next request as soon as the last is answered. Several tenants take turns. */
export async function pour(
  tenants: Tenant[],
  count: number,
  { clients, batch }: Pace,
  eventAt: (n: number) => string,
): Promise<void> {
  let next = 0;
  const client = async (): Promise<void> => {
    while (next < count) {
      const { api, token } = tenants[Math.floor(next / batch) % tenants.length] as Tenant;
      const events = Array.from({ length: Math.min(batch, count - next) }, () => eventAt(next++));
      if (batch === 1) await api.call(token, 'POST', '/v1/events', events[0]);
      else await api.call(token, 'POST', '/v1/events/batch', `{"events":[${events}]}`);
    }
  };
  await Promise.all(Array.from({ length: clients }, client));
}

/** One event at a time on a fixed schedule, whether or not the earlier ones have been answered. */
export async function trickle(
  { api, token }: Tenant,
  count: number,
  perSecond: number,
  eventAt: (n: number) => string,
): Promise<void> {
  const start = now();
  const calls: Promise<unknown>[] = [];
  for (let n = 0; n < count; n++) {
    const wait = start + (n * 1000) / perSecond - now();
    if (wait > 0) await sleep(wait);
    const call = api.call(token, 'POST', '/v1/events', eventAt(n));
    call.catch(() => {});
    calls.push(call);
  }
  await Promise.all(calls);
}
