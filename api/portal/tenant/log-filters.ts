import { listSeenTypes } from '../../../src/portal/seen-types.ts';
import { input } from '../forms/controls.ts';
import { type Piece, wrapped } from '../forms/field.ts';
import type { TenantVisit } from '../page.ts';
import { html } from '../ui/html.ts';

export const SOUGHT_TEXT = wrapped(
  input({ name: 'q', label: 'Search', placeholder: 'An order number, or any other text in the event' }),
  (field) => html`<div class="sought">${field}</div>`,
);

export async function typeFilter({ services, tenant, http }: TenantVisit, name: string): Promise<Piece> {
  // A script takes only rows from the pages that it fetches.
  const suggestions = http.req.header('x-refresh') ? [] : await listSeenTypes(services.db, tenant);
  return input({ name, label: 'Event type', suggestions });
}
