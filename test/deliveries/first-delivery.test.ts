import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { usePlatform } from '../support/platform.ts';

const platform = usePlatform();

test('an event is signed, delivered and logged', async () => {
  const { tenant, receiver, endpoint } = await platform.setUp();
  const { id } = await tenant.publish({ data: { memberId: 'm1' }, occurredAt: '2026-03-01T13:00:00+01:00' });
  const delivery = await tenant.delivery(id, { status: 'delivered' });

  const [{ headers, text }] = receiver.requests;
  expect(text).toBe(
    `{"id":"${id}","type":"member.created","occurredAt":"2026-03-01T12:00:00.000Z","tenantId":"${tenant.id}","data":{"memberId":"m1"}}`,
  );
  const signature = createHmac('sha256', endpoint.secret)
    .update(`${headers['custas-timestamp']}.${text}`)
    .digest('hex');
  expect(headers).toMatchObject({
    'content-type': 'application/json',
    'user-agent': 'custas-webhooks/1',
    'custas-event-id': id,
    'custas-event-type': 'member.created',
    'custas-delivery-id': `${delivery.id}:1`,
    'custas-signature': `v1=${signature}`,
  });
  expect(delivery).toMatchObject({
    id: expect.stringMatching(/^[\da-f]{8}-[\da-f]{4}-7[\da-f]{3}-[89ab]/),
    endpointId: endpoint.id,
    eventType: 'member.created',
    attemptCount: 1,
    responseStatus: 200,
    lastError: null,
    lastAttemptAt: expect.stringMatching(/^\d{4}-.*\.\d{3}Z$/),
    nextAttemptAt: null,
  });
});
