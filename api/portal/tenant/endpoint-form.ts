import { listAllEventTypes } from '../../../src/catalog/event-types.ts';
import { createEndpoint } from '../../../src/endpoints/create-endpoint.ts';
import { endpointChange, newEndpoint, withFilterText } from '../../../src/endpoints/endpoint-input.ts';
import { findEndpoint } from '../../../src/endpoints/find-endpoints.ts';
import { updateEndpoint } from '../../../src/endpoints/update-endpoint.ts';
import { Gate } from '../../../src/engine/engine.ts';
import { RawJson } from '../../../src/json/raw-json.ts';
import { DEFAULT_PROFILE } from '../../../src/profiles/profiles.ts';
import { findSource } from '../../../src/sources/find-sources.ts';
import type { Source } from '../../../src/sources/source-entities.ts';
import { loadSourceIds } from '../../../src/sources/source-ids.ts';
import { asBody } from '../forms/form.ts';
import { type FormPlan, formPage } from '../forms/form-page.ts';
import { type Page, READ_WRITE, type TenantVisit, WRITE } from '../page.ts';
import { endpointFields } from './endpoint-fields.ts';
import { endpointHref, namedEndpoint, whyNoNewEndpoint } from './endpoint-parts.ts';
import { secretNotice } from './endpoint-secret.ts';
import { askIfTransformFails } from './preview.ts';

async function addForm(visit: TenantVisit, source?: Source): Promise<FormPlan> {
  const { context, base, canRead } = visit;
  const types = await listAllEventTypes(context.db);
  const fixed = source ? { sourceId: source.id, profile: source.profile } : {};
  return {
    title: 'Add an endpoint',
    up: ['Webhooks', base],
    lead: source
      ? `It gets the events of the source ${source.name}.`
      : 'A URL and one event are enough. The rest can wait.',
    closed: await whyNoNewEndpoint(visit),
    fields: endpointFields(visit, types, fixed, true),
    start: { profile: DEFAULT_PROFILE, maxConcurrency: 32, autoResume: context.settings.AUTO_RESUME },
    submit: 'Add endpoint',
    look: 'wide',
    async save(values) {
      const { body, bodyText } = asBody(newEndpoint, { ...values, ...fixed });
      await askIfTransformFails(visit, types);
      const { endpoint, secret } = await createEndpoint(context, withFilterText(body, bodyText));
      return {
        to: canRead ? endpointHref(visit, endpoint.id) : base,
        flash: secretNotice('Endpoint added', endpoint, secret),
      };
    },
  };
}

async function editForm(visit: TenantVisit): Promise<FormPlan> {
  const { context, tenant } = visit;
  const { endpoint, up } = await namedEndpoint(visit);
  const types = await listAllEventTypes(context.db);
  const sourceId = (await loadSourceIds(context.db, [endpoint]))(endpoint.sourceKey);
  return {
    title: 'Edit endpoint',
    up,
    fields: endpointFields(visit, types, { profile: endpoint.profile, sourceId }, false),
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
        sealed: { headers: sealedHeaders },
      };
    },
    async save(values) {
      const { body, bodyText } = asBody(endpointChange, values);
      if (['transform', 'filter', 'eventTypes'].some((name) => name in body))
        await askIfTransformFails(visit, types);
      await updateEndpoint(context, endpoint.id, withFilterText(body, bodyText));
      return 'Your changes are saved.';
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
