import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { answerParent } from '../child.ts';
import type { EndpointSpec } from '../contender.ts';
import type { Baseline, PublishedEvent } from './baseline.ts';

/** The two calls that publish. The bearer token is the tenant's name. */
export function serveApi<Data>(baseline: Baseline<Data>, addJobs: (jobs: Data[]) => Promise<unknown>): void {
  const publish = async (authorization = '', events: PublishedEvent[]): Promise<{ id: string }[]> => {
    const { ids, jobs } = await baseline.publish(authorization.slice('Bearer '.length), events);
    await addJobs(jobs);
    return ids.map((id) => ({ id }));
  };
  const app = new Hono()
    .post('/v1/events', async (c) =>
      c.json((await publish(c.req.header('authorization'), [await c.req.json()]))[0], 202),
    )
    .post('/v1/events/batch', async (c) =>
      c.json({ data: await publish(c.req.header('authorization'), (await c.req.json()).events) }, 202),
    );
  serve({ fetch: app.fetch, hostname: '127.0.0.1', port: Number(process.env.PORT) }, () =>
    answerParent(({ tenant, spec, secret }: { tenant: string; spec: EndpointSpec; secret: string }) =>
      baseline.addEndpoint(tenant, spec, secret),
    ),
  );
}
