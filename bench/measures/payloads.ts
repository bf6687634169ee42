import { randomUUID } from 'node:crypto';
import { type Finding, figure, under } from '../findings.ts';
import type { Lab } from '../lab.ts';
import { eventText, TYPES } from '../payload.ts';
import { pour } from '../publishing.ts';
import { endpointsOn, latency } from '../trials.ts';

const TENANTS = 4;
const EVENTS_EACH = 4;
const FAN_OUT = 100;
const WATCHED_SECONDS = 8;
const TYPE = String(TYPES[0]);

/** Just under the limit of 1 MiB. */
function largeEvent(run: string, n: number): string {
  const text = eventText(TYPE, run, n);
  return `${text.slice(0, -2)},"note":"${'x'.repeat(2 ** 20 - text.length - 20)}"}}`;
}

/** The largest events, to the most endpoints, beside a quiet tenant. */
export async function* payloads(lab: Lab): AsyncGenerator<Finding> {
  const { product, receiver, otherReceiver } = lab;
  const watched = await product.addTenant(endpointsOn(receiver, 100));
  const wide = await Promise.all(
    Array.from({ length: TENANTS }, () =>
      product.addTenant(endpointsOn(otherReceiver, FAN_OUT).map((spec) => ({ ...spec, eventTypes: [TYPE] }))),
    ),
  );
  const secrets = new Map(wide.flatMap((tenant) => [...tenant.secrets]));
  await latency(lab, watched, 2);

  const peaks: number[] = [];
  const waits: number[] = [];
  while (peaks.length < lab.runs) {
    const run = randomUUID();
    product.takeWorkerPeakMb();
    const [{ longest }] = await Promise.all([
      latency(lab, watched, WATCHED_SECONDS),
      pour(wide, TENANTS * EVENTS_EACH, { clients: TENANTS, batch: 1 }, (n) => largeEvent(run, n)),
    ]);
    await otherReceiver.collect(run, TENANTS * EVENTS_EACH * FAN_OUT, secrets);
    peaks.push(product.takeWorkerPeakMb());
    waits.push(longest);
  }
  await Promise.all([watched, ...wide].map((tenant) => tenant.remove()));
  await product.forgetDeleted();

  const memory = figure("the worker's peak", 'MB', peaks);
  const wait = figure("a quiet tenant's longest wait", 'ms', waits);
  yield {
    measure: `${TENANTS} tenants each send ${EVENTS_EACH} events of 1 MiB to ${FAN_OUT} endpoints`,
    figures: [memory, wait],
    checks: [under(memory, 512), under(wait, 1000)],
  };
}
