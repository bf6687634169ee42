import { listAllEventTypes } from '../../../src/catalog/event-types.ts';
import type { Page } from '../page.ts';
import { catalogView } from '../ui/catalog-view.ts';

export const catalogPage: Page = {
  path: '/catalog',
  section: 'Event catalog',
  needs: [],
  show: async (visit) => ({
    title: 'Event catalog',
    lead: 'Every type of event that an endpoint can subscribe to. Open one for its example.',
    body: catalogView(visit, await listAllEventTypes(visit.services.db)),
  }),
};
