import type { Route } from './route.ts';
import { alertRoutes } from './routes/alerts.ts';
import { apiKeyRoutes } from './routes/api-keys.ts';
import { auditLogRoutes } from './routes/audit-log.ts';
import { brandingRoutes } from './routes/branding.ts';
import { deliveryRoutes } from './routes/deliveries.ts';
import { endpointActionRoutes } from './routes/endpoint-actions.ts';
import { endpointImportRoutes } from './routes/endpoint-import.ts';
import { endpointRoutes } from './routes/endpoints.ts';
import { erasureRoutes } from './routes/erasures.ts';
import { eventTypeRoutes } from './routes/event-types.ts';
import { eventRoutes } from './routes/events.ts';
import { feedRoutes } from './routes/feed.ts';
import { kustomerRoutes } from './routes/kustomer.ts';
import { operationRoutes } from './routes/operations.ts';
import { organizationRoutes } from './routes/organizations.ts';
import { portalLinkRoutes } from './routes/portal-links.ts';
import { previewRoutes } from './routes/preview.ts';
import { profileRoutes } from './routes/profiles.ts';
import { sourceRoutes } from './routes/sources.ts';

export const ROUTES: Route[] = [
  ...eventRoutes,
  ...feedRoutes,
  ...erasureRoutes,
  ...endpointRoutes,
  ...endpointActionRoutes,
  ...previewRoutes,
  ...profileRoutes,
  ...deliveryRoutes,
  ...sourceRoutes,
  ...kustomerRoutes,
  ...alertRoutes,
  ...portalLinkRoutes,
  ...auditLogRoutes,
  ...eventTypeRoutes,
  ...organizationRoutes,
  ...apiKeyRoutes,
  ...brandingRoutes,
  ...operationRoutes,
  ...endpointImportRoutes,
];
