import { expect, test } from 'vitest';
import { succeed } from '../../support/api-client.ts';
import { enterPortal, signInAsOperator } from '../portal-kit.ts';
import { platform } from './platform.ts';
import { wordsOf } from './words.ts';

test("the audit log's pages say who changed a URL, and link an endpoint only while it is there", async () => {
  const { tenant, endpoint, receiver } = await platform.setUp();
  const [portal, operator] = [
    await enterPortal(tenant, { user: '<i>Anna' }),
    await signInAsOperator(platform),
  ];
  const url = `${receiver.url}?v=2`;
  await portal.fillIn(`/endpoints/${endpoint.id}/edit`, { url });
  await endpoint.change({
    description: 'long '.repeat(60),
    retrySchedule: [60, 3600],
    headers: [{ name: 'X-Token', value: 'header-secret' }],
  });
  await endpoint.change({ isActive: false });
  const stranger = await enterPortal(await platform.createTenant());
  const history = `/audit-log?targetId=${endpoint.id}`;

  for (const who of [portal, operator]) {
    const page = await who.get(history);
    const words = wordsOf(page);
    expect(words).toContain('Portal user <i>Anna changed an endpoint');
    expect(words).toContain(`URL ${receiver.url} → became ${url}`);
    expect(words).toMatch(
      /switched off an endpoint.*Description Before and after Before none After long long/,
    );
    expect(words).toContain('Header X-Token Set');
    expect(words).toContain('Retry schedule the default → became 1m, 1h');
    expect(page.text).not.toMatch(/header-secret|<i>/);
    expect(page.text).toContain(`/endpoints/${endpoint.id}"`);
    expect(wordsOf(await who.get(`${history}&actorKind=portal`))).not.toContain('switched off');
  }
  expect(wordsOf(await stranger.get(history))).toContain('No entries match');
  const ofOrganization = await operator.get(`/audit-log?organizationId=${tenant.organization.id}`);
  expect(wordsOf(ofOrganization)).toContain('The operator added an organization');
  expect(wordsOf(await portal.get('/audit-log'))).not.toContain('organization');

  const source = await succeed(tenant.post('/v1/sources', { name: 'Desk', profile: 'kustomer' }));
  const linksSource = async () => (await portal.get('/audit-log')).text.includes(`/sources/${source.id}`);
  expect(await linksSource()).toBe(true);
  await succeed(tenant.delete(`/v1/sources/${source.id}`));
  expect(await linksSource()).toBe(false);

  await succeed(tenant.delete(endpoint.path));
  for (const who of [portal, operator]) {
    const page = await who.get(history);
    expect(wordsOf(page)).toContain(`deleted an endpoint ${url}`);
    expect(page.text).not.toContain(`/endpoints/${endpoint.id}"`);
  }
});
