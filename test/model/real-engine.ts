import { randomBytes } from 'node:crypto';
import { Catalog } from '../../src/catalog/catalog.ts';
import { SYSTEM } from '../../src/context/context.ts';
import { createEndpoint } from '../../src/endpoints/create-endpoint.ts';
import { Readmitter } from '../../src/engine/admit/readmit-deliveries.ts';
import { claimDeliveries } from '../../src/engine/attempt/claim-deliveries.ts';
import { makeAttempt } from '../../src/engine/attempt/make-attempt.ts';
import { Publisher, runTasks } from '../../src/engine/engine.ts';
import { createLogger } from '../../src/logging/logger.ts';
import { Metrics } from '../../src/logging/metrics.ts';
import { createOrganization } from '../../src/organizations/change-organizations.ts';
import { Directory } from '../../src/organizations/directory.ts';
import { Keyring } from '../../src/secrets/keyring.ts';
import { ATTEMPTS, FAILURE_LIMIT } from './reference-model.ts';

/** Longer than any run, so that time passes only when a command says so. */
const GAP_SECONDS = 3600;
const log = createLogger('silent');

/**
 * The product's own functions and routines on PostgreSQL, for a new tenant. The test stands in for the queue
 * and the network, so that it decides which job runs when, and what each receiver answers.
 */
export async function startEngine(db, { endpoints, tenantShare }) {
  await db.sql(`
    with a as (delete from open_deliveries), b as (delete from deliveries), c as (delete from attempts),
      d as (delete from missed_events), e as (delete from events), f as (delete from endpoints),
      g as (delete from busy_tenants), h as (delete from tenant_meters)
    update capacity set tenant_share = ${tenantShare}, endpoint_share = 100`);
  const organization = await createOrganization({ db, actor: SYSTEM }, { name: 'Model' });
  const tenant = await new Directory(db).tenantById(organization.tenants.test);
  const services = {
    db,
    log,
    settings: { BRAND: 'custas' },
    keyring: new Keyring([randomBytes(32)]),
    catalog: new Catalog(db),
    metrics: new Metrics(),
    egress: { checkUrl: async () => undefined },
    enqueue(jobs) {
      for (const job of jobs) {
        if (job.kind === 'deliver') (job.delayMs > 0 ? engine.delayed : engine.ready).push(job);
        if (job.kind !== 'cancel') continue;
        const at = engine.delayed.findIndex(({ jobNumber }) => jobNumber === job.jobNumber);
        if (at >= 0) engine.oldJobs.push(...engine.delayed.splice(at, 1));
      }
    },
  };
  const readmitter = new Readmitter(services);
  const engine = {
    services,
    context: { ...services, actor: SYSTEM, tenant },
    tenant,
    tenantShare,
    publisher: new Publisher(services),
    endpoints: new Map(),
    ready: [],
    delayed: [],
    /** Jobs that have run or were lost, any of which may turn up again. */
    oldJobs: [],
    /** Those whose results have not been written, whether or not their leases still hold. */
    claims: [],

    async claim(jobs) {
      const first = await claimDeliveries(db, jobs);
      const refused = jobs.filter((_, index) => !first[index]);
      const verdicts = await Promise.all(refused.map((job) => readmitter.readmit(job)));
      const again = refused.filter((_, index) => verdicts[index] === 'ticketed');
      return [...first, ...(again.length > 0 ? await claimDeliveries(db, again) : [])].filter(Boolean);
    },

    async attempt(claim, status) {
      const post = async () => {
        if (status === 'released') throw new Error('No sockets are left.');
        const ok = status === 200;
        return {
          ok,
          status,
          error: ok ? null : `HTTP ${status}`,
          excerpt: '',
          address: null,
          retryAfter: String(GAP_SECONDS),
        };
      };
      const unhurried = { ...claim, leaseEndsAt: Number.POSITIVE_INFINITY };
      const result = await makeAttempt(
        { ...services, egress: { post }, stalls: { stalledSince: () => false } },
        unhurried,
      );
      return { ...result, failureLimit: FAILURE_LIMIT, retryInMs: result.retryInMs && GAP_SECONDS * 1000 };
    },

    async runTasks() {
      for (const { key } of await db.sql(
        'select distinct endpoint_key as key from endpoint_tasks order by 1',
      )) {
        await runTasks(services, key, new AbortController().signal);
      }
    },
  };
  for (const options of endpoints) {
    const { endpoint } = await createEndpoint(engine.context, {
      ...options,
      url: 'https://receiver.test/',
      eventTypes: ['member.created'],
      retrySchedule: Array(ATTEMPTS - 1).fill(GAP_SECONDS),
    });
    engine.endpoints.set(endpoint.id, endpoint);
  }
  return engine;
}
