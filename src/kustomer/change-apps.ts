import { LockMode } from '@mikro-orm/core';
import type { EndpointWrite } from '../endpoints/create-endpoint.ts';
import { prepareCreation } from '../endpoints/create-endpoint.ts';
import { deleteEndpoint } from '../endpoints/delete-endpoint.ts';
import type { EndpointContext } from '../endpoints/endpoint-checks.ts';
import type { Endpoint } from '../endpoints/endpoint-entities.ts';
import { prepareUpdate } from '../endpoints/update-endpoint.ts';
import { inTransaction, lockTenant } from '../engine/engine.ts';
import { notFound, Refusal } from '../errors/refusal.ts';
import { organizationOf } from '../organizations/find-organizations.ts';
import { asEndpointChange, asNewEndpoint, inWebhookTerms } from './change-webhooks.ts';
import { findAppWebhooks } from './find-webhooks.ts';
import type { NewWebhook } from './webhook-input.ts';

/** A round is lost only to another call that succeeds, so this many at once all get through. */
const MOST_ROUNDS = 20;

/**
 * Makes an app's webhooks match the list, in one transaction, and returns them in the list's order. URLs
 * are looked up before any lock is taken, so if the app gains or loses a webhook meanwhile, it starts again.
 */
export async function putApp(
  context: EndpointContext,
  app: string,
  wanted: NewWebhook[],
): Promise<Endpoint[]> {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const existing = await findAppWebhooks(context.db, context.tenant, app);
    const dropped = existing.filter(({ name }) => !wanted.some((webhook) => webhook.name === name));
    const prepared = wanted.map((webhook, index) => prepare(context, app, existing, webhook, index));
    await Promise.allSettled(prepared);

    const written = await inTransaction(context, async (tx) => {
      if (!(await lockIfUnchanged(tx, app, existing))) return undefined;
      // Only now is a refusal sure to be about the app as it is.
      const writes = await Promise.all(prepared);
      for (const webhook of dropped) await deleteEndpoint(tx, webhook);
      const results = [];
      for (const write of writes) results.push(await write(tx));
      return results;
    });
    if (written) return written.map(({ endpoint }) => endpoint);
  }
  throw new Refusal('unavailable', 'Other calls keep changing this app. Try again shortly.');
}

export async function deleteApp(context: EndpointContext, app: string): Promise<void> {
  if ((await findAppWebhooks(context.db, context.tenant, app)).length === 0) throw notFound('app');
  await putApp(context, app, []);
}

async function prepare(
  context: EndpointContext,
  app: string,
  existing: Endpoint[],
  webhook: NewWebhook,
  index: number,
): Promise<EndpointWrite> {
  const path = `outboundWebhooks.${index}`;
  const staying = existing.find(({ name }) => name === webhook.name);
  const check = async (): Promise<EndpointWrite> =>
    staying
      ? prepareUpdate(context, staying.id, asEndpointChange(staying, { headers: [], ...webhook }))
      : prepareCreation(context, { ...asNewEndpoint(webhook), app });
  const write = await inWebhookTerms(check(), path);
  return (tx) => inWebhookTerms(write(tx), path);
}

/** The organization's lock keeps creations out, and the tenant's keeps out changes and deletions. */
async function lockIfUnchanged(tx: EndpointContext, app: string, existing: Endpoint[]): Promise<boolean> {
  const keys = existing.map(({ key }) => key);
  await organizationOf(tx.db, tx.tenant, LockMode.PESSIMISTIC_WRITE);
  await lockTenant(tx);
  const now = await findAppWebhooks(tx.db, tx.tenant, app);
  return now.length === keys.length && now.every(({ key }) => keys.includes(key));
}
