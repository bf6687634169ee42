import { test } from 'vitest';
import { answerWith, enter, follow, openPage, platform, press, see } from './site.ts';

const textAt = async (url) => (await fetch(url)).text();

test.concurrent("an order number leads through a long search to the request and the receiver's answer", async (context) => {
  const { expect } = context;
  const page = await openPage(context);
  const { tenant, endpoint, receiver } = await platform.setUp({
    answer: answerWith(200, 'thanks '.repeat(400)),
  });
  const order = await tenant.publish({ data: { order: 'ORD-4711' } });
  await tenant.delivery(order.id, { status: 'delivered' });
  await endpoint.change({ url: `${receiver.url}/moved`, paused: true });
  // More than a page of a search may read.
  const large = await tenant.publishMany(70);
  await platform.sql(`update events set data = '"' || repeat('x', 1000000) || '"' where id = any($1)`, [
    large,
  ]);
  await tenant.publish({ data: { refunds: 'ord-4711' } });
  await enter(page, tenant);
  const base = page.url();

  const plain = await page.evaluate(textAt, `${base}/events?q=absent`);
  expect(plain).toMatch(/Looked back to.*sofar=none">Look further back/s);
  expect(plain).not.toContain('No events match');
  await page.goto(`${base}/events?q=absent`);
  await see(page, 'No events match');

  const { promise: released, resolve: release } = Promise.withResolvers();
  // On a busy machine the script would give the held request up before Stop is pressed.
  await page.addInitScript(() => Object.assign(AbortSignal, { timeout: () => new AbortController().signal }));
  await page.route(/cursor=/, (route) => released.then(() => route.continue()));
  await page.goto(`${base}/deliveries?q=ord-4711`);
  await press(page, 'Stop');
  release();
  expect(await page.locator('tbody tr').count()).toBe(1);
  await follow(page, 'Look further back');
  await see(page, 'The search has reached the end.');
  expect(await page.locator('tbody tr').count()).toBe(2);
  expect(await page.locator('div[data-live]').count()).toBe(0);
  const row = page.locator('tr', { hasText: order.id });
  expect(await row.locator('.main small').innerText()).toBe(`Last sent to ${receiver.url}`);
  await row.getByRole('link').click();
  await follow(page, 'See the request');
  await see(page, 'This is only the start of the answer');
  expect(await page.locator('.facts code').innerText()).toBe(receiver.url);
  const href = await page.getByRole('link', { name: /^Download/ }).evaluate((link) => link.href);
  expect(await page.evaluate(textAt, href)).toBe(receiver.requests[0].text);
});
