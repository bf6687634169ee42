import { randomUUID } from 'node:crypto';
import type { Baseline } from './baseline.ts';
import { signedPost, type Webhook } from './signed-post.ts';

/** BullMQ and a signed POST: no database, no log, no keys and no address guard. */
export function ceiling(): Baseline<Webhook> {
  const subscribers = new Map<string, { url: string; secret: string }[]>();
  return {
    async addEndpoint(tenant, { url, eventTypes }, secret) {
      for (const key of eventTypes.map((type) => `${tenant} ${type}`)) {
        subscribers.set(key, [...(subscribers.get(key) ?? []), { url, secret }]);
      }
    },

    async publish(tenantId, events) {
      const stamped = events.map(({ type, data }) => ({
        id: randomUUID(),
        type,
        occurredAt: new Date(),
        tenantId,
        data,
      }));
      const jobs = stamped.flatMap((event) => {
        const webhook = { eventId: event.id, eventType: event.type, body: JSON.stringify(event) };
        return (subscribers.get(`${tenantId} ${event.type}`) ?? []).map((endpoint) => ({
          ...endpoint,
          ...webhook,
        }));
      });
      return { ids: stamped.map(({ id }) => id), jobs };
    },

    async send(webhook) {
      const { status } = await signedPost(webhook);
      if (status >= 300) throw new Error(`The receiver answered ${status}`);
    },
  };
}
