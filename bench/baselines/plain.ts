import { defineEntity, MikroORM, p } from '@mikro-orm/postgresql';
import { v7 as uuidv7 } from 'uuid';
import type { Baseline } from './baseline.ts';
import { signedPost } from './signed-post.ts';

const id = () =>
  p
    .uuid()
    .primary()
    .onCreate(() => uuidv7());
const createdAt = () => p.datetime().onCreate(() => new Date());

const Endpoint = defineEntity({
  name: 'Endpoint',
  properties: {
    id: id(),
    tenant: p.text().index(),
    url: p.text(),
    secret: p.text(),
    eventTypes: p.array(),
    failures: p.integer(),
  },
});

const Event = defineEntity({
  name: 'Event',
  properties: { id: id(), tenant: p.text(), type: p.text(), data: p.text(), createdAt: createdAt() },
});

const Delivery = defineEntity({
  name: 'Delivery',
  properties: {
    id: id(),
    event: () => p.manyToOne(Event).index(),
    endpoint: () => p.manyToOne(Endpoint).index(),
    status: p.text(),
    attemptCount: p.integer(),
    createdAt: createdAt(),
  },
});

const Attempt = defineEntity({
  name: 'Attempt',
  properties: {
    id: id(),
    delivery: () => p.manyToOne(Delivery).index(),
    status: p.integer(),
    response: p.text(),
    createdAt: createdAt(),
  },
});

/**
 * What a team writes in an afternoon: BullMQ, and the ORM for each request and each job. It has indexes, one
 * joined read and one flush a step, and like the ceiling no log, keys or address guard.
 */
export async function plain(
  databaseUrl: string,
  createsSchema: boolean,
): Promise<Baseline<{ deliveryId: string }>> {
  const orm = new MikroORM({
    clientUrl: databaseUrl,
    entities: [Endpoint, Event, Delivery, Attempt],
    pool: { max: 20 },
  });
  if (createsSchema) await orm.schema.create();
  return {
    async addEndpoint(tenant, { url, eventTypes }, secret) {
      const em = orm.em.fork();
      em.create(Endpoint, { tenant, url, secret, eventTypes, failures: 0 });
      await em.flush();
    },

    async publish(tenant, published) {
      const em = orm.em.fork();
      const endpoints = await em.find(Endpoint, {
        tenant,
        eventTypes: { $overlap: published.map(({ type }) => type) },
      });
      const events = published.map(({ type, data }) =>
        em.create(Event, { tenant, type, data: JSON.stringify(data) }),
      );
      const deliveries = events.flatMap((event) =>
        endpoints
          .filter(({ eventTypes }) => eventTypes.includes(event.type))
          .map((endpoint) => em.create(Delivery, { event, endpoint, status: 'pending', attemptCount: 0 })),
      );
      await em.flush();
      return {
        ids: events.map((event) => event.id),
        jobs: deliveries.map((delivery) => ({ deliveryId: delivery.id })),
      };
    },

    async send({ deliveryId }) {
      const em = orm.em.fork();
      const delivery = await em.findOneOrFail(Delivery, deliveryId, {
        populate: ['event', 'endpoint'],
        strategy: 'joined',
      });
      const { event, endpoint } = delivery;
      await em.nativeUpdate(Delivery, deliveryId, { status: 'delivering' });

      const envelope = {
        id: event.id,
        type: event.type,
        occurredAt: event.createdAt,
        tenantId: event.tenant,
        data: JSON.parse(event.data),
      };
      const { status, text } = await signedPost({
        url: endpoint.url,
        secret: endpoint.secret,
        eventId: event.id,
        eventType: event.type,
        body: JSON.stringify(envelope),
      });

      const ok = status < 300;
      em.create(Attempt, { delivery, status, response: text.slice(0, 2000) });
      delivery.status = ok ? 'delivered' : 'failed';
      delivery.attemptCount += 1;
      endpoint.failures = ok ? 0 : endpoint.failures + 1;
      await em.flush();
      if (!ok) throw new Error(`The receiver answered ${status}`);
    },
  };
}
