import { writeFileSync } from 'node:fs';
import { ROUTES } from '../api/route-table.ts';
import { clientSource } from './client-source.ts';

for (const [path, text] of Object.entries(clientSource(ROUTES))) {
  writeFileSync(new URL(`../${path}`, import.meta.url), text);
}
