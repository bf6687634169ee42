import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { SYSTEM } from '../../src/context/context.ts';
import { openDatabase } from '../../src/installation/open-database.ts';
import { createOrganization, updateOrganization } from '../../src/organizations/change-organizations.ts';
import { getOrganization } from '../../src/organizations/find-organizations.ts';
import { cloneDatabase } from '../support/databases.ts';

const pieces = [
  '?',
  '??',
  '\\?',
  '$1',
  '$&',
  "'",
  '"',
  '\\',
  ',',
  '{',
  '}',
  ' ',
  '\n',
  'NULL',
  '[::alias::]',
  '[raw]: ',
  '👧',
];
const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 5 });
const fields = fc.record({ name: text, alertEmails: fc.array(text, { maxLength: 3 }) });

// MikroORM writes values into the statement instead of binding them.
test('any text survives the ORM, in text and text[] columns', async () => {
  const database = await cloneDatabase();
  const db = await openDatabase(database.url);
  onTestFinished(() => db.close().then(database.drop));

  const property = fc.asyncProperty(fields, fields, async (first, second) => {
    const { id } = await createOrganization({ db, actor: SYSTEM }, first);
    expect(await getOrganization(db, id)).toMatchObject(first);
    await updateOrganization({ db, actor: SYSTEM, enqueue: () => {} }, id, second);
    expect(await getOrganization(db, id)).toMatchObject(second);
    const stored = await db.sql(
      'select name, alert_emails as "alertEmails" from organizations where id = $1',
      [id],
    );
    expect(stored).toEqual([second]);
  });
  await fc.assert(property, { seed: 2, numRuns: 60 });
});
