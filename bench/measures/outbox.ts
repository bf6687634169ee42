import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Connection, withConnection } from '../../outbox/connection.ts';
import { installOutbox } from '../../outbox/install-outbox.ts';
import { atLeast, type Finding, figure } from '../findings.ts';
import type { ProductTenant } from '../hookwright.ts';
import type { Lab } from '../lab.ts';
import { eventText, now, TYPES } from '../payload.ts';
import { BATCHES, pour } from '../publishing.ts';
import { alternate, endpointsOn } from '../trials.ts';

/** Some seconds' worth, so that waking the relay and its last delete don't count as its rate. */
const EVENTS = 36_000;
const KEYS = 1000;
const MAIN = join(import.meta.dirname, '../../cli/main.ts');

const eventAt = (n: number): string =>
  `{"orderingKey":"key${n % KEYS}",${eventText(TYPES[0] as string, 'outbox', n).slice(1)}`;

async function byBatches(tenant: ProductTenant): Promise<number> {
  const start = now();
  await pour([tenant], EVENTS, BATCHES, eventAt);
  return EVENTS / ((now() - start) / 1000);
}

/** From the commit of one large transaction until the table is empty. */
async function byRelay(application: Connection): Promise<number> {
  await application.sql('vacuum hookwright_outbox');
  await application.sql('select count(hookwright_publish(event)) from json_array_elements($1) event', [
    `[${Array.from({ length: EVENTS }, (_, n) => eventAt(n))}]`,
  ]);
  const start = now();
  while ((await application.sql('select from hookwright_outbox order by id desc limit 1')).length > 0) {
    if (now() - start > 60_000) throw new Error('The outbox was not empty after a minute.');
    await sleep(10);
  }
  return EVENTS / ((now() - start) / 1000);
}

/** Events accepted a second, each with one delivery. Sending is held, so that it takes from neither side. */
export async function* outbox(lab: Lab): AsyncGenerator<Finding> {
  const tenant = await lab.product.addTenant(endpointsOn(lab.receiver, 1));
  await tenant.hold(true);
  const from = await lab.createDatabase('application');
  await withConnection(from, installOutbox);
  const relay = spawn(process.execPath, [MAIN, 'outbox', 'relay'], {
    env: { HOOKWRIGHT_OUTBOX_URL: from, HOOKWRIGHT_URL: lab.product.url, HOOKWRIGHT_KEY: tenant.token },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const exited = once(relay, 'exit');
  process.on('exit', () => relay.kill('SIGKILL'));

  const rates = await withConnection(from, async (application) => {
    await byRelay(application);
    return alternate(lab.runs, { batches: () => byBatches(tenant), relay: () => byRelay(application) });
  }).finally(() => relay.kill());
  await exited;

  const [stored] = await lab.product.db.sql<{ count: number }>(
    'select count(*)::integer from events where tenant_key = (select key from tenants where id = $1)',
    [tenant.id],
  );
  if (stored?.count !== EVENTS * (1 + 2 * lab.runs)) throw new Error(`${stored?.count} events were stored.`);
  await tenant.remove();
  await lab.product.forgetDeleted();

  const [relayed, batches] = [figure('relay', '/s', rates.relay), figure('batch API', '/s', rates.batches)];
  yield {
    measure: 'outbox, 1,000 ordering keys',
    figures: [relayed, batches],
    checks: [atLeast(relayed, 0.8, batches)],
  };
}
