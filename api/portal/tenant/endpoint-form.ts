import { listAllEventTypes } from '../../../src/catalog/event-types.ts';
import { createEndpoint, DEFAULT_MAX_CONCURRENCY } from '../../../src/endpoints/create-endpoint.ts';
import { endpointChange, newEndpoint, withFilterText } from '../../../src/endpoints/endpoint-input.ts';
import { findEndpoint } from '../../../src/endpoints/find-endpoints.ts';
import { updateEndpoint } from '../../../src/endpoints/update-endpoint.ts';
import { Gate } from '../../../src/engine/engine.ts';
import { RawJson } from '../../../src/json/raw-json.ts';
import {
  defaultProfileName,
  offeredProfiles,
  whyNoDefault,
} from '../../../src/operator-profiles/find-profiles.ts';
import { findSource } from '../../../src/sources/find-sources.ts';
import type { Source } from '../../../src/sources/source-entities.ts';
import { loadSourceIds } from '../../../src/sources/source-ids.ts';
import { asBody } from '../forms/form.ts';
import { type FormPlan, formPage } from '../forms/form-page.ts';
import { type Page, READ_WRITE, type TenantVisit, WRITE } from '../page.ts';
import { sealedCredentials, withCredentials } from './credential-fields.ts';
import { endpointFields } from './endpoint-fields.ts';
import { endpointHref, namedEndpoint, whyNoNewEndpoint } from './endpoint-parts.ts';
import { secretFlash } from './endpoint-secret.ts';
import { askIfTransformFails } from './preview.ts';
import { changedSigning, fixedProfile, newSigning } from './signing-fields.ts';

async function addForm(visit: TenantVisit, source?: Source): Promise<FormPlan> {
  const { context, base, canRead } = visit;
  const types = await listAllEventTypes(context.db);
  const offered = await offeredProfiles(context);
  const signing = source ? fixedProfile(source.profile) : newSigning(offered);
  const sourceId = source?.id;
  const profile = defaultProfileName(context.settings);
  return {
    title: 'Add an endpoint',
    up: ['Webhooks', base],
    lead: source
      ? `It gets the events of the source ${source.name}.`
      : 'A URL and one event are enough. The rest can wait.',
    closed:
      (await whyNoNewEndpoint(visit)) ||
      (!source && offered[0]?.name !== profile && whyNoDefault(context.settings)),
    fields: endpointFields(visit, types, { sourceId, signing }),
    start: { profile, maxConcurrency: DEFAULT_MAX_CONCURRENCY, autoResume: context.settings.AUTO_RESUME },
    submit: 'Add endpoint',
    look: 'wide',
    async save(values) {
      const { body, bodyText } = asBody(newEndpoint, { ...withCredentials(values), sourceId });
      await askIfTransformFails(visit, types);
      const saved = await createEndpoint(context, withFilterText(body, bodyText));
      return {
        to: canRead ? endpointHref(visit, saved.endpoint.id) : base,
        flash: await secretFlash(context, 'Endpoint added', saved),
      };
    },
  };
}

async function editForm(visit: TenantVisit): Promise<FormPlan> {
  const { context, tenant } = visit;
  const { endpoint, href, up } = await namedEndpoint(visit);
  const types = await listAllEventTypes(context.db);
  const sourceId = (await loadSourceIds(context.db, [endpoint]))(endpoint.sourceKey);
  return {
    title: 'Edit endpoint',
    up,
    fields: endpointFields(
      visit,
      types,
      { sourceId, signing: await changedSigning(visit, endpoint) },
      endpoint,
    ),
    submit: 'Save changes',
    look: 'wide',
    async stored(db) {
      const { key, filter, headerNames, sealedHeaders, ...columns } = await findEndpoint(
        db,
        tenant,
        endpoint.id,
      );
      return {
        ...(await db.em.findOne(Gate, key)),
        ...columns,
        filter: filter && new RawJson(filter),
        headers: headerNames,
        sealed: { headers: sealedHeaders, ...sealedCredentials(columns) },
      };
    },
    async save(values) {
      const { body, bodyText } = asBody(endpointChange, withCredentials(values));
      if (['transform', 'filter', 'eventTypes', 'profile'].some((name) => name in body))
        await askIfTransformFails(visit, types);
      const saved = await updateEndpoint(context, endpoint.id, withFilterText(body, bodyText));
      const text = 'Your changes are saved.';
      return body.rotateSecret ? { to: href, flash: await secretFlash(context, text, saved) } : text;
    },
  };
}

export const endpointFormPages: Page[] = [
  formPage({ path: '/new-endpoint', section: 'Webhooks', needs: WRITE }, addForm),
  formPage({ path: '/sources/:uuid/new-endpoint', section: 'Webhooks', needs: READ_WRITE }, async (visit) =>
    addForm(visit, await findSource(visit.services.db, visit.tenant, visit.params.uuid)),
  ),
  formPage({ path: '/endpoints/:id/edit', section: 'Webhooks', needs: READ_WRITE }, editForm),
];
