import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { CostlyFilters } from '../../filters/costly-filters.ts';
import { answerCheaply, type Reasons } from '../../filters/event-filter.ts';
import { ROUTING_TURN_MS } from '../shared/thresholds.ts';
import { keyOf } from './known-events.ts';
import type { NewEvent, RoutedEvent } from './publish-events.ts';
import { type Subscriber, subscribersOf, type TenantRoutes } from './subscriptions.ts';

/** What the filters of an event's subscribers say of it. */
export interface Ruling {
  event: NewEvent;
  rules: Subscriber[];
  /** Not there while the filters are unfinished. */
  reasons: Reasons | undefined;
}

interface Routable {
  events: NewEvent[];
  /** From the last time that the request was left out of a commit. */
  rulings?: Map<NewEvent, Ruling>;
}

function rule(event: NewEvent, routes: TenantRoutes | undefined, earlier: Ruling | undefined): Ruling {
  const rules = subscribersOf(routes, event).filter(({ key }) => key !== event.notForEndpoint);
  if (rules.every(({ filter, ignoreChangesTo }) => !filter && !ignoreChangesTo))
    return { event, rules, reasons: [] };
  // An endpoint may have changed while the filters were being finished.
  if (earlier && isDeepStrictEqual(earlier.rules, rules)) return earlier;
  return { event, rules, reasons: answerCheaply({ event, rules }) };
}

function route({ event, rules, reasons }: Ruling, routes: TenantRoutes | undefined): RoutedEvent {
  if (!reasons) throw new Error('An event was routed before its filters had answered.');
  const routed: RoutedEvent = { event, endpointKeys: [], filteredOut: [], routesVersion: routes?.version };
  for (const [index, { key }] of rules.entries()) {
    (reasons[index] ? routed.filteredOut : routed.endpointKeys).push(key);
  }
  return routed;
}

/**
 * Says which endpoints each request's `fresh` events go to. A request with costly filters is left out whole, so
 * that the commit doesn't wait for it. It is to come again after `finishRulings`.
 */
export async function routeEvents(
  requests: Routable[],
  fresh: NewEvent[][],
  byTenant: Map<number, TenantRoutes | undefined>,
): Promise<{ routed: RoutedEvent[]; leftOut: Map<Routable, Ruling[]> }> {
  const routed: RoutedEvent[] = [];
  const leftOut = new Map<Routable, Ruling[]>();
  const idsLeftOut = new Set<string>();
  let turnEndsAt = performance.now() + ROUTING_TURN_MS;
  for (const [index, request] of requests.entries()) {
    const rulings: Ruling[] = [];
    for (const event of fresh[index] ?? []) {
      rulings.push(rule(event, byTenant.get(event.tenantKey), request.rulings?.get(event)));
      if (performance.now() < turnEndsAt) continue;
      await setImmediate();
      turnEndsAt = performance.now() + ROUTING_TURN_MS;
    }
    // It was taken for a repeat of an event that may now never be stored.
    const repeatsOneLeftOut =
      leftOut.size > 0 && request.events.some((event) => idsLeftOut.has(keyOf(event)));
    if (repeatsOneLeftOut || rulings.some(({ reasons }) => !reasons)) {
      leftOut.set(request, rulings);
      for (const { event } of rulings) idsLeftOut.add(keyOf(event));
    } else {
      for (const ruling of rulings) routed.push(route(ruling, byTenant.get(ruling.event.tenantKey)));
    }
  }
  return { routed, leftOut };
}

/** Has the unfinished filters finished off the event loop, each in its own tenant's time. */
export async function finishRulings(
  costlyFilters: CostlyFilters,
  rulings: Ruling[],
): Promise<Map<NewEvent, Ruling>> {
  const unfinished = rulings.filter(({ reasons }) => !reasons);
  await Promise.all(
    [...Map.groupBy(unfinished, ({ event }) => event.tenantKey)].map(async ([tenantKey, ofTenant]) => {
      const answers = await costlyFilters.answer(tenantKey, ofTenant);
      for (const [index, ruling] of ofTenant.entries()) ruling.reasons = answers[index];
    }),
  );
  return new Map(rulings.map((ruling) => [ruling.event, ruling]));
}
