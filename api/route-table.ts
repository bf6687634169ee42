import type { Route } from './route.ts';
import { apiKeyRoutes } from './routes/api-keys.ts';
import { deliveryRoutes } from './routes/deliveries.ts';
import { endpointActionRoutes } from './routes/endpoint-actions.ts';
import { endpointRoutes } from './routes/endpoints.ts';
import { eventTypeRoutes } from './routes/event-types.ts';
import { eventRoutes } from './routes/events.ts';
import { operationRoutes } from './routes/operations.ts';
import { organizationRoutes } from './routes/organizations.ts';
import { previewRoutes } from './routes/preview.ts';

export const ROUTES: Route[] = [
  ...eventRoutes,
  ...endpointRoutes,
  ...endpointActionRoutes,
  ...previewRoutes,
  ...deliveryRoutes,
  ...eventTypeRoutes,
  ...organizationRoutes,
  ...apiKeyRoutes,
  ...operationRoutes,
];
