import type { Session } from '../../db/database.ts';
import { returns, routine } from '../../db/routine.ts';

export const reviewTemplates = routine(
  'review_templates',
  { afterEndpoint: 'integer' },
  returns<number | null>('integer'),
);

/** Call it after a purge, which only notes the templates that it takes attempts from, since it locks no tenant. */
export async function forgetUnusedTemplates(db: Session): Promise<void> {
  let afterEndpoint: number | null = 0;
  while (afterEndpoint !== null) afterEndpoint = await reviewTemplates(db, { afterEndpoint });
}
