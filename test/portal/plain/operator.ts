import { beforeAll, describe, expect, test } from 'vitest';
import { SIGNERS } from '../../sources/sender.ts';
import { succeed } from '../../support/api-client.ts';
import { setGate } from '../../support/engine.ts';
import { movePress, signInAsOperator, visitor } from '../portal-kit.ts';
import { platform } from './platform.ts';
import { hrefOf, wordsOf } from './words.ts';

describe("the operator's pages", () => {
  let operator, receiver;
  beforeAll(async () => {
    [operator, receiver] = [await signInAsOperator(platform), await platform.startReceiver()];
  });
  const click = (page, label) => visitor(platform.url, operator.cookie).get(hrefOf(page, label));
  const flashOf = async (answer) => wordsOf(await (await answer).follow());

  test('the overview shows an outage, and its button previews the recovery and then makes it, once', async () => {
    const tenants = [
      await platform.createTenant({ name: 'Fjord' }),
      await platform.createTenant({ name: 'Dale' }),
    ];
    const add = (tenant, n) =>
      tenant.addEndpoint(receiver, { url: `${receiver.url}?shop=${n}`, isActive: false });
    const failed = await Promise.all(Array.from({ length: 26 }, (_, n) => add(tenants[n === 0 ? 0 : 1], n)));
    const byHand = await add(tenants[0], 'own');
    for (const endpoint of failed)
      await setGate(platform, endpoint, `disabled_by = 'failures', disabled_at = '2020-01-31T03:09:40Z'`);
    for (const tenant of tenants) await tenant.publish();
    const areOn = (...endpoints) =>
      Promise.all(endpoints.map(async (endpoint) => (await endpoint.read()).isActive));

    const overview = await operator.get('');
    expect(wordsOf(overview)).toContain(
      '26 endpoints of 2 organizations were switched off by failures The first on 31 Jan 2020, 03:09:40 UTC',
    );
    expect(wordsOf(overview)).toMatch(
      /Fjord \S+shop=own .*? Its owner keeps it off. Off .*? UTC 1 0 Open endpoint/,
    );
    const both = wordsOf(overview) + wordsOf(await click(overview, 'Next page'));
    expect(both.match(/shop=\d+/g).toSorted()).toEqual(failed.map((_, n) => `shop=${n}`).toSorted());
    expect(wordsOf(await operator.get('?state=owed'))).toContain('shop=own');
    expect(wordsOf(await operator.get('?state=paused'))).not.toContain('shop=');

    const preview = await click(overview, 'Preview a recovery');
    expect(preview.inputs().since).toBe('2020-01-31T03:09');
    expect((await preview.submit({ since: '' })).problems).toEqual({ since: 'From (UTC) is required.' });
    const again = await (await preview.submit({ until: '2020-01-31T03:09' })).follow();
    expect(wordsOf(again)).toMatch(
      /would recover 26 endpoints of 2 organizations.* on 26 Owed events to send 26 /,
    );
    expect(await areOn(failed[0], failed[1])).toEqual([false, false]);

    expect(await flashOf(operator.fillIn(`/organizations/${tenants[0].organization.id}/recover`))).toContain(
      'Recovery has started for 1 endpoint of 1 organization, to switch on 1 endpoint and queue 1 owed event.',
    );
    expect(await areOn(failed[0], failed[1])).toEqual([true, false]);
    const after = await flashOf(again.submit());
    expect(after).toContain('Recovery has started for 25 endpoints of 1 organization');
    expect(after).not.toContain('were switched off');
    expect(await areOn(failed[1], byHand)).toEqual([true, false]);
    await movePress(platform, operator, '-1 h');
    expect(await flashOf(again.submit())).toContain('Nothing was left to recover');
  });

  test("an event's id leads to each tenant and source that uses it, and says why it waits", async () => {
    const [one, other] = [
      await platform.createTenant({ name: 'Aaland' }),
      await platform.createTenant({ name: 'Bergen' }),
    ];
    await one.addEndpoint(receiver, { url: `${receiver.url}?orders` });
    await succeed(
      platform.admin.patch(`/v1/admin/organizations/${one.organization.id}`, { suspended: true }),
    );
    for (const tenant of [one, other]) await tenant.publish({ id: 'used-twice' });
    const source = await succeed(
      other.post('/v1/sources', { name: 'Desk', profile: 'kustomer', secret: 'a-token' }),
    );
    const body = '{"id":"used-twice","event":"kustomer.team.create"}';
    await succeed(
      platform.client().post(`/in/${source.id}`, body, SIGNERS.kustomer(body, { secret: 'a-token' })),
    );

    const list = await operator.get('/event?id=+used-twice+');
    expect(wordsOf(list)).toMatch(/2 tenants have an event with this ID.*Aaland.*Bergen/);
    expect(wordsOf(await click(list, 'Show its event'))).toMatch(/Aaland.*\?orders Pending Suspended/);
    const second = await operator.get(`/event?id=used-twice&tenantId=${other.id}`);
    expect(wordsOf(second)).toMatch(/member\.created.*Bergen Received.*Bergen Source Desk/);
    expect(second.text).toContain(`sourceId=${source.id}`);
    expect(wordsOf(await operator.get('/event?id=used-never'))).toContain('No event has this ID');
    expect(wordsOf(await operator.get('/backlog'))).toMatch(/Aaland \S+\?orders Suspended 1 /);

    const found = wordsOf(await operator.get('/organizations?q=+aALA'));
    expect([found.includes('Aaland'), found.includes('Bergen')]).toEqual([true, false]);
  });

  test('a retired type is listed, and adding its name again offers it back whole', async () => {
    const definition = {
      description: 'Gone',
      schema: { required: ['a'] },
      example: { a: 1 },
      survivesErasure: true,
    };
    await succeed(platform.admin.put('/v1/admin/event-types/come.back', definition));
    const stale = await operator.get('/catalog/come.back/retire');
    expect(await flashOf(stale.submit())).toMatch(/come\.back is retired.*Retired types.*come\.back/);
    await movePress(platform, operator, '-1 h');
    expect(await flashOf(stale.submit())).toContain('was retired already');

    const refused = await operator.fillIn('/new-type', { name: 'come.back' });
    expect(refused.problems.name).toContain('is retired');
    expect(refused.text).toContain('action="/operator/catalog/come.back/restore"');
    expect(await flashOf(operator.post('/catalog/come.back/restore'))).toContain('is restored as it was');
    expect(
      (await platform.admin.all('/v1/event-types')).find(({ name }) => name === 'come.back'),
    ).toMatchObject(definition);
    await movePress(platform, operator, '-1 h');
    expect(await flashOf(operator.post('/catalog/come.back/restore'))).toContain('was not retired');
  });

  test.each([
    ['/new-type', 'requird'],
    ['/catalog/slip.made/edit', 'reqired'],
  ])("%s refuses a schema that can't work, and asks about one with %s", async (path, slip) => {
    const save = (schema) => operator.fillIn(path, { name: 'slip.made', schema });
    expect((await save('{"type":"array"}')).problems.schema).toMatch(
      /^JSON Schema: type .*no event could be published/,
    );
    expect((await save('{"properties":{"a":{"allOf":[{}],"nullable":true}}}')).problems.schema).toMatch(
      /^JSON Schema: properties\.a\.nullable works only beside type/,
    );
    const asked = await save(`{"${slip}":["a"]}`);
    expect(asked.problems.schema).toMatch(new RegExp(`^JSON Schema: ${slip} .*Did you mean required\\?$`));
    const stored = async () =>
      (await platform.sql(`select schema from event_types where name = 'slip.made'`))[0]?.schema ?? '';
    expect(await stored()).not.toContain(slip);
    await asked.submit({ anyway: /name="anyway" value="([^"]*)"/.exec(asked.text)[1] });
    expect(await stored()).toContain(slip);
  });
});
