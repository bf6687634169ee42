import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { settingsSchema } from '../src/settings/settings-schema.ts';

const page = readFileSync('docs/running.md', 'utf8');
const rows = [...page.matchAll(/^\| `([A-Z_]+)` +\| (.+?) +\|/gm)].map(([, name, shown]) => ({
  name,
  shown,
}));
const names = Object.keys(settingsSchema.shape);

test('the table of settings lists just those of the schema', () => {
  expect(rows.map(({ name }) => name).sort()).toEqual(names.toSorted());
});

test.each(rows)('the default of $name is $shown', ({ name, shown }) => {
  const setting = settingsSchema.shape[name];
  if (shown === 'required') expect(setting.safeParse(undefined).success).toBe(false);
  else if (shown === 'none') expect(setting.parse(undefined) ?? []).toEqual([]);
  else expect(setting.parse(undefined)).toEqual(setting.parse(shown.replaceAll('`', '')));
});

test('Compose passes on every setting that the image does not fix', () => {
  const compose = readFileSync('docker-compose.yml', 'utf8');
  expect(names.filter((name) => !compose.includes(` ${name}: `))).toEqual(['HOST', 'PORT', 'WORKER_PORT']);
});
