import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Finding, figure, under } from '../findings.ts';
import type { ProductTenant } from '../hookwright.ts';
import type { Lab } from '../lab.ts';
import { now, TYPES } from '../payload.ts';
import { alternate, endpointsOn } from '../trials.ts';
import { takePeakMb } from '../usage.ts';

const CALL_GAP_MS = 20;
const STALL_MS = 2000;
const LIST = '/v1/webhook-endpoints?limit=100';
const EVENT = { type: TYPES[0], data: {} };
const LARGE_EVENT = { ...EVENT, data: { text: 'x'.repeat(100_000) } };

const times = <Item>(count: number, make: (n: number) => Item): Item[] =>
  Array.from({ length: count }, (_, n) => make(n));

interface Calls {
  /** Of the slowest kind of call. */
  medianMs: number;
  refused: number;
}

/** A quiet tenant's calls, on a fixed schedule, for as long as `disturbance` lasts. */
async function callsDuring({ api, token }: ProductTenant, disturbance: Promise<unknown>): Promise<Calls> {
  const kinds = [
    () => api.call(token, 'POST', '/v1/events', EVENT),
    () => api.call(token, 'GET', LIST),
    () => api.call(token, 'POST', '/v1/events', LARGE_EVENT),
  ];
  let refused = 0;
  const calls: Promise<number>[] = [];
  const timer = setInterval(() => {
    const start = now();
    const call = (kinds[calls.length % kinds.length] as () => Promise<unknown>)();
    calls.push(call.catch(() => refused++).then(() => now() - start));
  }, CALL_GAP_MS);
  await disturbance.finally(() => clearInterval(timer));
  const taken = await Promise.all(calls);
  const medians = kinds.map(
    (_, kind) =>
      figure(
        '',
        'ms',
        taken.filter((_, n) => n % kinds.length === kind),
      ).median,
  );
  return { medianMs: Math.max(...medians), refused };
}

/** Clients that send `request`, then neither send nor read, and leave after a while. */
async function stall({ product }: Lab, count: number, request: Buffer): Promise<void> {
  const open = (): Socket => connect(Number(new URL(product.url).port), '127.0.0.1').on('error', () => {});
  const sockets = times(count, open);
  for (const socket of sockets) socket.pause().write(request);
  await sleep(STALL_MS);
  for (const socket of sockets) socket.destroy();
}

function callFindings(measure: string, runs: Calls[]): Finding {
  const median = figure(
    "another tenant's median call",
    'ms',
    runs.map(({ medianMs }) => medianMs),
  );
  const refused = figure('refused', 'calls', [runs.reduce((sum, run) => sum + run.refused, 0)]);
  return { measure, figures: [median, refused], checks: [under(median, 100), under(refused, 1)] };
}

/** What one tenant's greed costs another at the API. Run it last: it leaves many deliveries to be abandoned. */
export async function* neighbours(lab: Lab): AsyncGenerator<Finding> {
  const { product, receiver, otherReceiver } = lab;
  const quiet = await product.addTenant(endpointsOn(receiver, 1));
  const greedy = await product.addTenant(
    endpointsOn(otherReceiver, 100).map((spec) => ({ ...spec, eventTypes: [String(EVENT.type)] })),
  );
  // Sending its deliveries would take minutes, and is what the fairness rows measure.
  await greedy.hold(true);
  const call = <Reply>(method: string, path: string, body?: object): Promise<Reply> =>
    greedy.api.call(greedy.token, method, path, body);
  const batch = (size: number): Promise<unknown> =>
    call('POST', '/v1/events/batch', { events: times(size, () => EVENT) });
  const edit = async (n: number): Promise<unknown> => {
    // By then the batch has the tenant's lock.
    await sleep(200);
    return call('PATCH', `/v1/webhook-endpoints/${greedy.endpointIds[n]}`, { description: String(now()) });
  };
  await callsDuring(quiet, sleep(1000));

  const wide = await alternate(lab.runs, {
    large: () => callsDuring(quiet, Promise.all([batch(1000), Promise.allSettled(times(30, edit))])),
    small: () => callsDuring(quiet, Promise.allSettled(times(50, () => batch(10)))),
  });
  yield callFindings('a tenant sends a batch of 1,000 to 100 endpoints, with 30 edits at once', wide.large);
  yield callFindings('a tenant sends 50 batches of 10 to 100 endpoints, at once', wide.small);

  const source = await call<{ id: string }>('POST', '/v1/sources', {
    name: 'Stalled',
    profile: 'kustomer',
    secret: 'a secret that nobody signs with',
  });
  await product.db.sql('update endpoints set transform = $2 where id = any($1)', [
    greedy.endpointIds,
    `(body) => body /* ${'x'.repeat(60_000)} */`,
  ]);
  const upload = `POST /in/${source.id} HTTP/1.1\r\nhost: localhost\r\ncontent-length: ${2 ** 20}\r\n\r\n`;
  const list = `GET ${LIST} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer ${greedy.token}\r\n\r\n`;
  const read = async (): Promise<void> => {
    const response = await fetch(product.url + LIST, {
      headers: { authorization: `Bearer ${greedy.token}` },
    });
    await response.body?.pipeTo(new WritableStream());
  };
  await product.restartApi({ NODE_OPTIONS: '--max-old-space-size=256' });
  await callsDuring(quiet, sleep(500));
  for (const [measure, disturb] of [
    [
      '140 unsigned uploads of 1 MiB stall at a source',
      () => stall(lab, 140, Buffer.from(upload + ' '.repeat(2 ** 20 - 1))),
    ],
    ['40 lists at once of 100 endpoints with 60 KB transforms', () => Promise.all(times(40, read))],
    ['200 clients ask for that list, and never read', () => stall(lab, 200, Buffer.from(list))],
  ] as const) {
    takePeakMb(product.server?.pid);
    const { figures, checks } = callFindings(measure, [await callsDuring(quiet, disturb())]);
    const memory = figure("the API's peak with a heap of 256 MB", 'MB', [takePeakMb(product.server?.pid)]);
    yield { measure, figures: [...figures, memory], checks: [...checks, under(memory, 512)] };
  }
  await product.restartApi();
  await Promise.all([quiet, greedy].map((tenant) => tenant.remove()));
}
