import type { Catalog } from '../catalog/catalog.ts';
import type { Organization } from '../organizations/organization-entities.ts';
import { invalid } from '../refusal.ts';
import type { Services } from '../services.ts';

export type EndpointServices = Services & { catalog: Catalog };

export async function checkUrl({ egress }: Services, organization: Organization, url: string): Promise<void> {
  const refusal = await egress.checkUrl(url, organization.allowPrivateTargets);
  if (refusal) throw invalid('url', refusal);
}

/** Returns the names without repeats. A subscription that the endpoint has may stay, even if retired. */
export async function checkEventTypes(
  catalog: Catalog,
  names: string[],
  subscribed: string[] = [],
): Promise<string[]> {
  for (const [index, name] of names.entries()) {
    if (name.includes('*'))
      throw invalid(`eventTypes.${index}`, 'There is no wildcard: list each type by its name.');
    if (!subscribed.includes(name)) await catalog.require(name, `eventTypes.${index}`);
  }
  return [...new Set(names)];
}
