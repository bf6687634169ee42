import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { openApiDocument } from '../api/openapi.ts';
import type { Route } from '../api/route.ts';
import { capitalized } from '../src/input/words.ts';
import { type Schema, TypeWriter } from './type-writer.ts';

const HEADER = '// Made from the route table by `npm run generate`. Do not edit.\n';

/** Calls that are safe to repeat although they are a POST. The client gives events their ids first, or has a key. */
const REPEATABLE = [
  'publishEvent',
  'publishEvents',
  'previewDelivery',
  'eraseSubject',
  'restoreEventType',
  'importEndpoints',
  'importEventTypes',
];

/** Better names than the ones that follow from a call's. */
const TYPE_NAMES: Record<string, string> = {
  ListEventsItem: 'PublishedEvent',
  GetEventResult: 'EventTrace',
  ListEndpointsItem: 'Endpoint',
  CreateEndpointResult: 'EndpointWithSecret',
  ListEndpointsInStateItem: 'EndpointInState',
  ExportEndpointsItem: 'ExportedEndpoint',
  GetOverviewResult: 'Overview',
  ListDeliveriesItem: 'Delivery',
  ListAttemptsItem: 'Attempt',
  ListAuditLogItem: 'AuditEntry',
  ListAdminAuditLogItem: 'AdminAuditEntry',
  ListEventTypesItem: 'EventType',
  SaveEventTypeResult: 'SavedEventType',
  CreateOrganizationResult: 'Organization',
  GetBrandingResult: 'Branding',
  ListApiKeysItem: 'ApiKey',
  GetProfileResult: 'Profile',
  GetProfileWithUseResult: 'ProfileWithUse',
  ReadEventFeedResult: 'FeedPage',
};

type Content = { content?: { 'application/json': { schema: Schema } } };

interface Operation {
  parameters: { name: string; in: string; required?: boolean; schema: Schema }[];
  requestBody?: Content & { required: boolean };
  responses: Record<number, Content>;
}

/** The client's generated files, by their paths. */
export function clientSource(table: Route[]): Record<string, string> {
  const routes = table.filter(({ path }) => path.startsWith('/v1/'));
  const types = new TypeWriter(TYPE_NAMES);
  const methods = routes.map((route) => methodFor(route, types));
  const files = {
    'client/api-types.ts': `${HEADER}import type { RawJson } from './raw-json.ts';\n\n${types.source()}`,
    'client/calls.ts': `${HEADER}import type * as Api from './api-types.ts';
      import type { Pages } from './pages.ts';
      import type { RawJson } from './raw-json.ts';
      import { type CallOptions, type PublishOptions, Transport } from './transport.ts';

      export class Calls extends Transport {${methods.join('\n\n')}}`,
  };
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [path, format(path, text)]));
}

function methodFor(route: Route, types: TypeWriter): string {
  const { paths } = openApiDocument([route], '') as { paths: Record<string, Record<string, Operation>> };
  const { parameters, requestBody, responses } = Object.values(paths).flatMap(Object.values)[0] as Operation;
  const declare = (suffix: string, schema: Schema, io: 'input' | 'output'): string =>
    `Api.${types.declare(capitalized(route.name) + suffix, schema, io)}`;

  const params = route.path.match(/(?<=:)\w+/g) ?? [];
  const signature = params.map((name) => `${name}: string`);
  const call = [`method: '${route.method}'`, `path: '${route.path}'`];
  if (params.length > 0) call.push(`params: [${params}]`);

  const body = requestBody?.content?.['application/json'].schema;
  if (body && !(body.additionalProperties === false && Object.keys(body.properties ?? {}).length === 0)) {
    signature.push(
      `body: ${declare('Input', body, 'input')} | RawJson${requestBody?.required ? '' : ' = {}'}`,
    );
    call.push('body');
  }
  const query = parameters.filter((parameter) => parameter.in === 'query');
  if (query.length > 0) {
    const required = query.filter((parameter) => parameter.required).map(({ name }) => name);
    const properties = Object.fromEntries(query.map(({ name, schema }) => [name, schema]));
    const type = declare('Query', { type: 'object', properties, required }, 'input');
    signature.push(`query${required.length > 0 ? '' : '?'}: ${type}`);
    call.push('query');
  }
  if (['GET', 'PUT'].includes(route.method) || REPEATABLE.includes(route.name)) call.push('repeatable: true');
  const takesKey = parameters.some(({ name }) => name === 'Idempotency-Key');
  if (takesKey) call.push('idempotencyKey: options?.idempotencyKey');
  signature.push(`options?: ${takesKey ? 'PublishOptions' : 'CallOptions'}`);

  const result = responses[route.status]?.content?.['application/json'].schema;
  const item =
    query.some(({ name }) => name === 'cursor') &&
    result?.properties?.nextCursor &&
    result.properties.data?.items;
  const returned = item
    ? `Pages<${declare('Item', item, 'output')}>`
    : `Promise<${result ? declare('Result', result, 'output') : 'void'}>`;
  return `\n/** ${route.summary}. */
    ${route.name}(${signature}): ${returned} {
      return this.${item ? 'list' : 'call'}({${call}}, options);
    }`;
}

function format(path: string, input: string): string {
  const root = join(import.meta.dirname, '..');
  const biome = [join(root, 'node_modules/@biomejs/biome/bin/biome'), 'format', `--stdin-file-path=${path}`];
  const { status, stdout, stderr } = spawnSync(process.execPath, biome, {
    input,
    cwd: root,
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`Biome could not format ${path}: ${stderr}`);
  return stdout;
}
