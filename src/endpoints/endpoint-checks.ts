import type { Catalog } from '../catalog/catalog.ts';
import type { Services, TenantContext } from '../context/context.ts';
import { PUBLISHED } from '../engine/engine.ts';
import { invalid } from '../errors/refusal.ts';
import { refuseFilter } from '../filters/event-filter.ts';
import { nearestName, shownName } from '../input/names.ts';
import { ALERT_TYPES, isWildcard, wildcardsOver } from '../input/subscription.ts';
import { typeName } from '../input/type-name.ts';
import type { Organization } from '../organizations/organization-entities.ts';

export type EndpointContext = TenantContext & { catalog: Catalog };

export type OrganizationRules = Pick<Organization, 'plan' | 'allowPrivateTargets'>;

export async function checkUrl(
  { egress }: Services,
  organization: OrganizationRules,
  url: string,
  field = 'url',
): Promise<void> {
  const refusal = await egress.checkUrl(url, organization.allowPrivateTargets);
  if (refusal) throw invalid(field, refusal);
}

/** A wildcard may wait for types that are yet to come. It is refused if none can, or if it looks like a slip, unless it is `meant`. */
function checkWildcard(wildcard: string, catalogNames: string[], field: string, meant: boolean): void {
  const useful = new Set(catalogNames.flatMap((name) => wildcardsOver(name)));
  const start = wildcard.slice(0, -1);
  if (useful.has(wildcard) || start === '') return;
  const shown = shownName(wildcard);
  if (ALERT_TYPES.some((type) => type.startsWith(start)))
    throw invalid(
      field,
      `${shown} covers nothing, since no wildcard covers an alert. List each by its name.`,
    );
  if (!typeName.safeParse(`${start}a`).success)
    throw invalid(field, `${shown} covers nothing, since no type's name can start like that.`);
  const nearest = nearestName(wildcard, [...useful], wildcard.length < 8 ? 1 : 2);
  if (nearest && !meant)
    throw invalid(field, `${shown} covers no type in the catalog. Did you mean ${nearest}?`);
}

/** Returns the names without repeats. What the endpoint has may stay: a retired type, or a wildcard with WILDCARDS unset. */
export async function checkEventTypes(
  { catalog, settings, actor }: EndpointContext,
  names: string[],
  sourceKey: number,
  subscribed: string[] = [],
): Promise<string[]> {
  const published = sourceKey === PUBLISHED;
  if (published && names.length === 0) throw invalid('eventTypes', 'eventTypes must list at least one type.');
  for (const [index, name] of names.entries()) {
    const field = `eventTypes.${index}`;
    if (subscribed.includes(name)) continue;
    if (name.includes('*')) {
      if (!settings.WILDCARDS) throw invalid(field, 'There is no wildcard: list each type by its name.');
      if (!isWildcard(name))
        throw invalid(
          field,
          'A wildcard is * alone, or ends a name after one of . / : as in invoice.* or orders/*.',
        );
      if (published) checkWildcard(name, await catalog.names(), field, actor.kind === 'admin');
    } else if (published) await catalog.require(name, field);
  }
  return [...new Set(names)];
}

export async function checkRules(
  { sandbox, tenant }: TenantContext,
  { filter, transform }: { filter?: string | null | undefined; transform?: string | null | undefined },
): Promise<void> {
  const badFilter = filter && refuseFilter(filter);
  if (badFilter) throw invalid('filter', badFilter);
  const badTransform = typeof transform === 'string' && (await sandbox.check(transform, tenant.key));
  if (badTransform) throw invalid('transform', badTransform);
}
