import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { atLeast, atMost, type Finding, figure, rate } from '../findings.ts';
import type { ProductTenant } from '../hookwright.ts';
import type { Lab } from '../lab.ts';
import { now } from '../payload.ts';
import { BATCHES, pour } from '../publishing.ts';
import { endpointsOn, spreadOver } from '../trials.ts';
import { cpuDuring } from '../usage.ts';

const EVENTS = 20_000;
const OPEN_MS = 5 * 60_000;

interface Round {
  rate: number;
  postgresMicros: number;
}

/** As `endToEnd`, but that asks PostgreSQL whether anything is still open, which under a snapshot is work of its own. */
async function round(lab: Lab, tenant: ProductTenant): Promise<Round> {
  const run = randomUUID();
  let rate = 0;
  const usage = await cpuDuring(lab, async () => {
    const start = now();
    await pour([tenant], EVENTS, BATCHES, (n) => spreadOver(100)(run, n));
    const { lastAt } = await lab.receiver.collect(run, EVENTS, tenant.secrets);
    rate = EVENTS / ((lastAt - start) / 1000);
  });
  return { rate, postgresMicros: (usage.PostgreSQL * 1000) / EVENTS };
}

/** Delivers as fast as it can for five minutes while another session keeps a snapshot open, as `pg_dump` does. */
export async function* snapshot(lab: Lab): AsyncGenerator<Finding> {
  const tenant = await lab.product.addTenant(endpointsOn(lab.receiver, 100));
  const rounds = async (): Promise<Round[]> => {
    const results: Round[] = [];
    while (results.length < lab.runs) results.push(await round(lab, tenant));
    return results;
  };
  await round(lab, tenant);
  await round(lab, tenant);
  const before = await rounds();

  const backup = new pg.Client(lab.product.databaseUrl);
  await backup.connect();
  await backup.query('begin isolation level repeatable read read only; select from events limit 1');
  let delivered = 0;
  for (const end = now() + OPEN_MS; now() < end; delivered += EVENTS) await round(lab, tenant);
  const during = await rounds();
  await backup.end();

  const figuresOf = (name: string, results: Round[]) =>
    [
      rate(
        name,
        results.map(({ rate }) => rate),
      ),
      figure(
        `PostgreSQL ${name}`,
        'µs of CPU',
        results.map(({ postgresMicros }) => postgresMicros),
      ),
    ] as const;
  const [[slow, costly], [usual, usualCost]] = [
    figuresOf('with it', during),
    figuresOf('without it', before),
  ];
  yield {
    measure: `end to end, after five minutes and ${delivered.toLocaleString('en')} deliveries under an open snapshot`,
    figures: [slow, usual, costly, usualCost],
    checks: [atLeast(slow, 0.8, usual), atMost(costly, 2, usualCost)],
  };
}
