import type { PublishedEvent } from './ledger.ts';
import { dataOf, postedFor } from './payloads.ts';
import { Random } from './rig/random.ts';
import type { Run } from './run.ts';
import { FORMATS } from './signatures.ts';
import { EVENT_TYPES, type Source, type Tenant } from './tenants.ts';

const MAX_KEYS = 1000;
const GROUPS_PER_TENANT = 2;
const MAX_BATCH = 200;
const TICK_MS = 100;
const TIMEOUT_MS = 2000;
/** The share of the events that come through sources, one to a request. */
const POSTED_SHARE = 1 / 8;
const MAX_POSTS_AT_ONCE = 50;
/** One in so many is posted again although it was acknowledged, as senders do. */
const REPOST_EVERY = 25;
/** A sender's signature is this old, so that it can't pass for a fresh one at the receiver. */
const SIGNED_AGO_SECONDS = 30;

interface Planned {
  number: number;
  key: number;
  type: string;
}

/** Publishes at a steady rate, and catches up after an outage. */
export async function publishAll(run: Run): Promise<void> {
  const { tenants, options } = run;
  const random = new Random(options.seed, 'events');
  const keys = Math.min(MAX_KEYS, Math.ceil(options.events / 20));
  const planned = Array.from({ length: options.events }, (_, number) => ({
    number,
    key: random.between(0, keys),
    type: random.pick(EVENT_TYPES),
  }));
  const { posted = [], published = [] } = Object.groupBy(planned, () =>
    random.fraction() < POSTED_SHARE ? 'posted' : 'published',
  );
  // A key stays in one group, which has one request out at a time. That gives its events a defined order.
  const groups = Map.groupBy(published, ({ key }) => key % (tenants.length * GROUPS_PER_TENANT));
  const withSource = tenants.filter(({ source }) => source);
  await Promise.all([
    ...[...groups].map(([group, own]) =>
      sendAsDue(run, own, MAX_BATCH, (due) => publish(run, tenants[group % tenants.length] as Tenant, due)),
    ),
    ...[...Map.groupBy(posted, () => random.pick(withSource))].map(([tenant, own]) =>
      sendAsDue(run, own, MAX_POSTS_AT_ONCE, (due) => Promise.all(due.map((one) => post(run, tenant, one)))),
    ),
  ]);
}

async function sendAsDue(
  run: Run,
  planned: Planned[],
  most: number,
  send: (due: Planned[]) => Promise<unknown>,
): Promise<void> {
  const { events, seconds } = run.options;
  for (let turn = 0, sent = 0; sent < planned.length; turn += 1) {
    const lastDue = (events * run.clock.now()) / (seconds * 1000);
    const due = planned
      .slice(sent, sent + (turn % 4 === 0 ? 1 : most))
      .filter(({ number }) => number <= lastDue);
    if (due.length > 0) await send(due);
    sent += due.length;
    await run.sleep(TICK_MS);
  }
}

function note(
  { ledger }: Run,
  tenant: Tenant,
  { number, key, type }: Planned,
  source?: Source,
): PublishedEvent {
  const event = {
    id: `event-${number}`,
    number,
    tenantId: tenant.id,
    type,
    orderingKey: source ? undefined : `key-${key}`,
    sender: source?.sender,
    sentAt: performance.now(),
    acknowledgedAt: undefined,
  };
  ledger.events.set(event.id, event);
  return event;
}

/** Repeats the same request, with the same ids, until it is acknowledged. */
export async function publish(run: Run, tenant: Tenant, planned: Planned[]): Promise<void> {
  const noted = planned.map((one) => note(run, tenant, one));
  const events = noted.map(({ id, type, orderingKey, number }) => ({
    id,
    type,
    orderingKey,
    data: dataOf(number),
  }));
  const [path, body] = events.length === 1 ? ['/v1/events', events[0]] : ['/v1/events/batch', { events }];
  await tenant.api.call('POST', path, body, { timeoutMs: TIMEOUT_MS });
  for (const event of noted) event.acknowledgedAt = performance.now();
}

/** The same as the sender of a tenant's source. */
async function post(run: Run, tenant: Tenant, planned: Planned): Promise<void> {
  const source = tenant.source as Source;
  const event = note(run, tenant, planned, source);
  const { contentType, body } = postedFor(event);
  const format = FORMATS[source.sender];
  const time = String(Math.floor(Date.now() / 1000) - SIGNED_AGO_SECONDS);
  const headers = {
    'content-type': contentType,
    [format.id]: event.id,
    [format.signature]: format.sign(source.secret, { id: event.id, time, body }),
    ...(format.time && { [format.time]: time }),
    ...format.others(event),
  };
  const send = (): Promise<unknown> =>
    tenant.api.send('POST', `/in/${source.id}`, { headers, body }, { timeoutMs: TIMEOUT_MS });
  await send();
  event.acknowledgedAt = performance.now();
  if (event.number % REPOST_EVERY === 0) await send();
}
