import { once } from 'node:events';
import type { Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { Queues } from '../queues/queues.ts';
import { BrandingCache } from '../src/branding/branding-cache.ts';
import { Catalog } from '../src/catalog/catalog.ts';
import { Publisher } from '../src/engine/engine.ts';
import { FeedWatch } from '../src/feed/feed-watch.ts';
import { listen } from '../src/http/listen.ts';
import { openServices } from '../src/installation/open-services.ts';
import type { Logger } from '../src/logging/logger.ts';
import { Directory } from '../src/organizations/directory.ts';
import { publicUrl } from '../src/settings/read-settings.ts';
import type { Settings } from '../src/settings/settings-schema.ts';
import { Gateway } from '../src/sources/gateway.ts';
import { sealOlderHeld } from '../src/sources/seal-held.ts';
import { createApp } from './app.ts';

/** How long a stopping API still takes requests, with /readyz failing, so that clients can move on. */
const LINGER_MS = 1000;
/** A caller is waiting. PostgreSQL itself gives the statement up, so the 503 means that nothing was stored. */
const PATIENCE = { lockTimeoutMs: 5000, statementTimeoutMs: 10_000 };

export async function startApi(settings: Settings, log: Logger): Promise<{ stop(): Promise<void> }> {
  const base = await openServices(settings, log, (id) => new Queues(settings.REDIS_URL, id, log), PATIENCE);
  const { db, queues } = base;
  const publisher = new Publisher(base);
  const services = {
    ...base,
    branding: new BrandingCache(db),
    catalog: new Catalog(db),
    directory: new Directory(db),
    publisher,
    feedWatch: new FeedWatch(db),
    gateway: new Gateway({ ...base, publisher }),
  };
  const stopping = new AbortController();
  const serve = getRequestListener(createApp(services, stopping.signal).fetch);
  await sealOlderHeld(base).catch((err: unknown) =>
    log.warn({ err }, 'held requests are left for a worker to seal'),
  );
  // So that it has one to fall back on.
  await services.branding.read();
  await queues.connected();
  const server = await listen(
    (request, response) => {
      if (stopping.signal.aborted) response.shouldKeepAlive = false;
      void serve(request, response);
    },
    settings.HOST,
    settings.PORT,
  ).catch(async (error: unknown) => {
    await base.close();
    throw error;
  });
  log.info({ url: publicUrl(settings) }, 'api started');

  return {
    async stop() {
      stopping.abort();
      await sleep(LINGER_MS);
      services.feedWatch.close();
      await drain(server);
      await services.gateway.close();
      await base.close();
      log.info('api stopped');
    },
  };
}

/** Resolves when every request in flight has had its answer. */
async function drain(server: Server): Promise<void> {
  const closingIdle = setInterval(() => server.closeIdleConnections(), 50);
  await once(server.close(), 'close');
  clearInterval(closingIdle);
}
