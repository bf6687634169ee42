// Each kind of mishap, on a phone, in the portal and on the operator's pages.
import { test } from 'vitest';
import { succeed } from '../../support/api-client.ts';
import { flawsOf } from '../browser-kit.ts';
import { expire, movePress } from '../portal-kit.ts';
import {
  cutOff,
  enter,
  follow,
  openPage,
  platform,
  press,
  see,
  sessionOf,
  signIn,
  signInHere,
  site,
} from './site.ts';

const PHONE = { viewport: { width: 360, height: 740 }, statuses: [404, 409, 502] };

/** For each area: a form with a field, the page that it leads to, a button that adds something, and a live page. */
const AREAS = {
  async portal(page) {
    const { tenant, endpoint, receiver } = await platform.setUp();
    await enter(page, tenant);
    const base = `${site}/portal/${tenant.id}`;
    const { id } = await tenant.delivery((await tenant.publish()).id, { status: 'delivered' });
    return {
      form: `${base}/endpoints/${endpoint.id}/edit`,
      field: 'Description',
      stored: async () => (await endpoint.read()).description,
      signInAgain: () => enter(page, tenant, `/endpoints/${endpoint.id}/edit`),
      live: `${base}/deliveries`,
      async pressTwice(between) {
        await page.goto(`${base}/deliveries/${id}`);
        await press(page, 'Replay');
        await see(page, 'It is queued again');
        await between();
        await tenant.delivery(receiver.eventIds()[0], { status: 'delivered' });
        await press(page, 'Replay');
      },
      timesDone: async () => (await tenant.all(`/v1/webhook-deliveries/${id}/attempts`)).length - 1,
    };
  },
  async operator(page) {
    const { id } = await succeed(platform.admin.post('/v1/admin/organizations', { name: 'Fjordline' }));
    const path = `/organizations/${id}`;
    await signIn(page);
    return {
      form: `${site}/operator${path}/edit`,
      field: 'External ID',
      stored: async () => (await platform.admin.get(`/v1/admin${path}`)).body.externalId,
      signInAgain: () => signInHere(page),
      live: `${site}/operator`,
      async pressTwice(between) {
        for (const isFirst of [true, false]) {
          await (isFirst ? page.goto(`${site}/operator${path}/new-key`) : page.goBack());
          await page.getByLabel('webhooks:read').check();
          await press(page, 'Create key');
          if (isFirst) await see(page, 'Key created').then(between);
        }
      },
      timesDone: async () => (await platform.admin.all(`/v1/admin${path}/api-keys`)).length,
    };
  },
};

test.concurrent.for(Object.keys(AREAS))(
  '%s: two tabs, Back, a server that is down, an expired session and a second press',
  async (name, context) => {
    const { expect } = context;
    const page = await openPage(context, PHONE);
    const area = await AREAS[name](page);
    const field = page.getByLabel(area.field);
    const expectDraft = async () => {
      await see(page, 'What you typed here earlier is back');
      expect(await field.inputValue()).toBe('mine');
    };

    const other = await page.context().newPage();
    await Promise.all([page, other].map((tab) => tab.goto(area.form)));
    await field.fill('mine');
    await other.getByLabel(area.field).fill('theirs');
    await press(other, 'Save changes');
    await see(other, 'Your changes are saved.');

    await other.goto(area.live);
    const session = await sessionOf(page);
    cutOff.add(session.cookie);
    await press(page, 'Save changes');
    await see(page, 'Bad gateway');
    await see(other, 'This page is out of date');
    expect(await other.locator('main').innerText()).not.toMatch(/just now| ago/);
    cutOff.delete(session.cookie);
    await other.locator('#stale').waitFor({ state: 'hidden' });
    if (name === 'portal') expect(await other.locator('main').innerText()).toMatch(/just now| ago/);
    await other.close();
    await page.goBack();
    await expectDraft();

    await expire(platform, session);
    await page.reload();
    await area.signInAgain();
    await expectDraft();

    // The draft is older than the other tab's change, though the page is newer.
    await press(page, 'Save changes');
    await see(page, 'Someone else has changed this');
    expect([await field.inputValue(), await area.stored()]).toEqual(['mine', 'theirs']);
    if (name === 'operator') expect(await flawsOf(page)).toEqual([]);
    await press(page, 'Save changes');
    await see(page, 'Your changes are saved.');
    expect(await area.stored()).toBe('mine');
    await expect.poll(() => page.evaluate(() => Object.keys(sessionStorage))).toEqual([]);

    await area.pressTwice(async () => movePress(platform, await sessionOf(page), '1 h'));
    await see(page, 'the second press did nothing');
    expect(await area.timesDone()).toBe(1);
  },
);

test.concurrent('a list keeps its place, a draft keeps no secret, and a page notices that its subject is gone', async (context) => {
  const { expect } = context;
  const page = await openPage(context, { statuses: [404] });
  const { tenant, endpoint } = await platform.setUp({ paused: true });
  await tenant.publishMany(51);
  await enter(page, tenant);
  const base = page.url();

  for (const [path, list] of [
    ['/events', 'Events'],
    ['/deliveries', 'Deliveries'],
  ]) {
    await page.goto(`${base}${path}?since=2020-01-01T00%3A00`);
    await page.getByLabel('From (UTC)').fill('2999-01-01T00:00');
    await press(page, 'Filter');
    await see(page, 'Widen the filters');
    await page.goBack();
    expect(await page.getByLabel('From (UTC)').inputValue()).toBe('2020-01-01T00:00');
    await follow(page, 'member.created');
    await page.waitForURL(/\/(event\?|deliveries\/)/);
    await page.locator('a.up', { hasText: list }).click();
    await page.waitForURL(`${base}${path}?since=2020-01-01T00%3A00`);
  }

  // The link under the focus can't change, so the rows above it must not.
  const rows = () => page.locator('tbody tr').evaluateAll((all) => all.map(({ id }) => id));
  await page.getByRole('link', { name: 'Next page' }).focus();
  const first = await rows();
  await tenant.publish();
  for (const _ of [1, 2]) await page.waitForResponse('**/deliveries?*');
  expect(await rows()).toEqual(first);
  await page.getByLabel('Refresh by itself').uncheck();
  await follow(page, 'Next page');
  await page.waitForURL(/cursor/);
  expect(await page.getByLabel('Refresh by itself').isChecked()).toBe(false);
  expect(await page.locator('tbody').innerText()).toContain(' UTC');
  await page.getByLabel('Refresh by itself').check();

  await page.goto(`${base}/new-endpoint`);
  await page.getByRole('button', { name: 'All or none of member' }).click();
  for (const label of ['Your own secret', 'Header value']) await page.getByLabel(label).fill('hush');
  await page.reload();
  expect(await page.getByRole('checkbox', { name: /^member\.created/ }).isChecked()).toBe(true);
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain('hush');
  await follow(page, 'Cancel');
  await page.waitForURL(base);
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain('draft');

  await page.goto(`${base}/endpoints/${endpoint.id}`);
  await succeed(tenant.delete(endpoint.path));
  await see(page, 'There is no such endpoint.');
});
