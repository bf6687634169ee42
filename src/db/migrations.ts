import { Migration001Core } from './migrations/001-core.ts';
import { Migration002Sources } from './migrations/002-sources.ts';

/** In order. A released migration is never changed: a new one follows it. */
export const MIGRATIONS = [
  { name: '001-core', class: Migration001Core },
  { name: '002-sources', class: Migration002Sources },
];
