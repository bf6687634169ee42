import { setTimeout as sleep } from 'node:timers/promises';
import { Queue } from 'bullmq';
import { queuePrefix } from '../../queues/queues.ts';
import { atLeast, type Finding, figure, round } from '../findings.ts';
import { addHistory, settleHistory, trialEvents } from '../history.ts';
import type { Lab } from '../lab.ts';
import { now } from '../payload.ts';
import { BATCHES, pour } from '../publishing.ts';
import { endpointsOn, endToEnd, spreadOver } from '../trials.ts';

/** Whatever is older than this many hours expires. It takes in the history that `stored` leaves. */
const RETENTION_HOURS = 1;
const EXPIRED = `from events where received_at < now() - interval '${RETENTION_HOURS} hours'`;

export async function* purge(lab: Lab): AsyncGenerator<Finding> {
  const { product, receiver, size, runs } = lab;
  const events = trialEvents(lab);
  const countExpired = async (): Promise<number> =>
    (await product.db.sql<{ count: number }>(`select count(*)::integer ${EXPIRED}`))[0]?.count ?? 0;
  const tenant = await product.addTenant(endpointsOn(receiver, 100));
  await addHistory(lab, tenant, {
    count: size - (await countExpired()),
    hoursAgo: [48, 2],
    status: 'delivered',
  });
  await settleHistory(lab);
  const expired = await countExpired();

  const [installation] = await product.db.sql<{ id: string }>('select id from installation');
  const retention = new Queue('retention', {
    connection: lab.redis,
    prefix: queuePrefix(String(installation?.id)),
  });
  // The repeatable job waits, so that the same warm worker is measured without it and with it.
  await retention.pause();
  await product.setWorkers(1, { RETENTION: `${RETENTION_HOURS}h` });
  const deliver = (): Promise<number> => endToEnd(lab, [tenant], BATCHES, { events });
  await deliver();
  const alone: number[] = [];
  while (alone.length < runs) alone.push(await deliver());

  // Publishing is at its fastest when nothing is sent.
  await tenant.hold(true);
  const poured = now();
  await pour([tenant], events, BATCHES, (n) => spreadOver(100)('peak', n));
  const peak = figure('peak publishing', '/s', [events / ((now() - poured) / 1000)]);
  await tenant.hold(false);
  await receiver.collect('peak', events, tenant.secrets);

  const isPurging = async (): Promise<boolean> =>
    (
      await product.db.sql(
        `select from tenants t where (select min(received_at) from events where tenant_key = t.key) < now() - interval '${RETENTION_HOURS} hours'`,
      )
    ).length > 0;
  await retention.promoteJobs();
  await retention.resume();
  const start = now();
  let end = 0;
  const watching = (async (): Promise<void> => {
    while (await isPurging()) await sleep(500);
    end = now();
  })();
  const during: number[] = [];
  while (!end) during.push(await deliver());
  await watching;
  await retention.close();
  await product.setWorkers(1);

  // The purge ended within the last run, which would flatter it.
  const busy = figure('with the purge', '/s', during.length > 1 ? during.slice(0, -1) : during);
  const quiet = figure('without it', '/s', alone);
  const removal = figure('the purge', '/s', [expired / ((end - start) / 1000)]);
  yield {
    measure: `end to end, while the purge removes ${round(expired)} expired deliveries`,
    figures: [busy, quiet, removal, peak],
    checks: [atLeast(busy, 0.7, quiet), atLeast(removal, 1, peak)],
  };
}
