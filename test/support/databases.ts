import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { inject } from 'vitest';
import { importCatalog } from '../../src/catalog/import-catalog.ts';
import { SYSTEM } from '../../src/context/context.ts';
import { migrate } from '../../src/installation/migrate.ts';
import { openDatabase } from '../../src/installation/open-database.ts';

export async function asSuperuser(serverUrl, work) {
  const client = new pg.Client(serverUrl).on('error', () => {});
  await client.connect();
  return work(client).finally(() => client.end());
}

const urlOf = (serverUrl, name) => Object.assign(new URL(serverUrl), { pathname: name }).href;

export async function createDatabase(
  serverUrl = inject('postgresUrl'),
  template = 'template0',
  options = '',
) {
  const name = `hookwright_${randomUUID().replaceAll('-', '')}`;
  await asSuperuser(serverUrl, (client) =>
    client.query(`create database ${name} template ${template} ${options}`),
  );
  return {
    url: urlOf(serverUrl, name),
    drop: () => asSuperuser(serverUrl, (client) => client.query(`drop database ${name} with (force)`)),
  };
}

/** A migrated database with both catalogs, copied from a template that the first caller makes. */
export async function cloneDatabase(serverUrl = inject('postgresUrl')) {
  const template = `hookwright_template_${inject('runId')}`;
  await asSuperuser(serverUrl, async (client) => {
    await client.query('select pg_advisory_lock(1)');
    if ((await client.query('select from pg_database where datname = $1', [template])).rowCount > 0) return;
    await client.query(`drop database if exists ${template}_draft with (force)`);
    await client.query(`create database ${template}_draft template template0`);
    const url = urlOf(serverUrl, `${template}_draft`);
    await migrate(url);
    const db = await openDatabase(url);
    for (const set of ['custas', 'kustomer']) await importCatalog({ db, actor: SYSTEM }, set);
    await db.close();
    await client.query(`alter database ${template}_draft rename to ${template}`);
  });
  return createDatabase(serverUrl, template);
}
