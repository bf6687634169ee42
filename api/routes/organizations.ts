import { z } from 'zod';
import { deleteOrganization } from '../../src/erasure/delete-organization.ts';
import { Refusal } from '../../src/errors/refusal.ts';
import { shownName } from '../../src/input/names.ts';
import { pageSchema } from '../../src/input/page.ts';
import { parseInput } from '../../src/input/parse-input.ts';
import { parseJson } from '../../src/json/parse-json.ts';
import {
  createOrganization,
  saveOrganizationByExternalId,
  updateOrganization,
} from '../../src/organizations/change-organizations.ts';
import {
  getOrganization,
  listOrganizations,
  organizationView,
} from '../../src/organizations/find-organizations.ts';
import {
  externalIdentifier,
  newOrganization,
  organizationChange,
  organizationQuery,
  savedOrganization,
} from '../../src/organizations/organization-input.ts';
import { defineRoute, type Route } from '../route.ts';

const params = z.object({ id: z.guid() });

const byExternalId = z.object({ externalId: externalIdentifier });

/**
 * Comes before the fields are checked, so that the answer is the same whatever their values. A name is required,
 * or the call would be a way to read.
 */
function refuseAllButName(body: unknown): void {
  const other =
    z.looseObject({}).safeParse(body).success &&
    Object.keys(body as object).find((field) => field !== 'name');
  if (typeof other !== 'string') return void parseInput(newOrganization.pick({ name: true }), body);
  const field = shownName(other);
  throw new Refusal('missing_scope', `The portal token may set only name, and not ${field}.`, { field });
}

export const organizationRoutes: Route[] = [
  defineRoute({
    name: 'createOrganization',
    summary: 'Create an organization, with its test and live tenants',
    method: 'POST',
    path: '/v1/admin/organizations',
    access: 'admin',
    body: newOrganization,
    status: 201,
    response: organizationView,
    handle: ({ context, body }) => createOrganization(context, body),
  }),
  defineRoute({
    name: 'listOrganizations',
    summary: 'List organizations',
    method: 'GET',
    path: '/v1/admin/organizations',
    access: 'admin',
    query: organizationQuery,
    status: 200,
    response: pageSchema(organizationView),
    handle: ({ services, query }) => listOrganizations(services.db, query),
  }),
  defineRoute({
    name: 'getOrganization',
    summary: 'Read an organization',
    method: 'GET',
    path: '/v1/admin/organizations/:id',
    access: 'admin',
    params,
    status: 200,
    response: organizationView,
    handle: ({ services, params }) => getOrganization(services.db, params.id),
  }),
  defineRoute({
    name: 'updateOrganization',
    summary: 'Change, suspend or reactivate an organization',
    method: 'PATCH',
    path: '/v1/admin/organizations/:id',
    access: 'admin',
    params,
    body: organizationChange,
    status: 200,
    response: organizationView,
    async handle({ context, services, params, body }) {
      const organization = await updateOrganization(context, params.id, body);
      services.directory.forget();
      return organization;
    },
  }),
  defineRoute({
    name: 'saveOrganizationByExternalId',
    summary: 'Create the organization with this id of yours, or change the fields given',
    method: 'PUT',
    path: '/v1/admin/organizations/by-external-id/:externalId',
    access: 'admin',
    takesPortalToken: true,
    params: z.object({ externalId: z.string() }),
    body: savedOrganization,
    parsesOwnBody: true,
    status: 200,
    otherStatus: { status: 201, when: 'It is new.' },
    response: organizationView
      .partial({ plan: true, suspended: true, alertEmails: true, allowPrivateTargets: true, rateLimit: true })
      .describe('The portal token is shown none of its settings.'),
    async handle({ context, services, caller, params, bodyText, useOtherStatus }) {
      const { value } = parseJson(Buffer.from(bodyText));
      if (caller.kind === 'portal') refuseAllButName(value);
      const { organization, isNew } = await saveOrganizationByExternalId(
        context,
        parseInput(byExternalId, params).externalId,
        parseInput(savedOrganization, value),
      );
      services.directory.forget();
      if (isNew) useOtherStatus();
      const { plan, suspended, alertEmails, allowPrivateTargets, rateLimit, ...open } = organization;
      return caller.kind === 'portal' ? open : organization;
    },
  }),
  defineRoute({
    name: 'deleteOrganization',
    summary: 'Delete an organization, with its keys and endpoints',
    method: 'DELETE',
    path: '/v1/admin/organizations/:id',
    access: 'admin',
    params,
    status: 204,
    async handle({ context, services, params }) {
      await deleteOrganization(context, params.id);
      services.directory.forget();
    },
  }),
];
