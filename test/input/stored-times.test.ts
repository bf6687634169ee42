import { expect, test } from 'vitest';
import { succeed } from '../support/api-client.ts';
import { usePlatform } from '../support/platform.ts';

const platform = usePlatform();

test.each([
  '0001-01-01T00:00:00.000Z',
  '0099-12-31T00:00:00.000Z',
  '1850-06-01T12:00:00.500Z',
  '9999-12-31T23:59:59.999Z',
])('the time %s comes back from the database as it went in', async (occurredAt) => {
  const { tenant, receiver } = await platform.setUp();
  const { id } = await tenant.publish({ occurredAt });
  expect(await succeed(tenant.get(`/v1/events/${id}`))).toMatchObject({ occurredAt });
  await expect.poll(() => receiver.requests.length).toBe(1);
  expect(receiver.requests[0].json).toMatchObject({ occurredAt });
  for (const list of ['events', 'webhook-deliveries']) {
    const found = await Promise.all(
      ['since', 'until'].map((end) => tenant.all(`/v1/${list}?${end}=${occurredAt}`)),
    );
    expect(found.map(({ length }) => length)).toEqual(occurredAt > '9' ? [0, 1] : [1, 0]);
  }
});
