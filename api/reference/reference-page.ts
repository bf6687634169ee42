import { productName } from '../../src/branding/branding.ts';
import { Shape } from '../../src/catalog/schemas/shape.ts';
import { capitalized } from '../../src/input/words.ts';
import type { OpenApiDocument } from '../openapi.ts';
import type { Look } from '../portal/look.ts';
import { htmlDocument, logo } from '../portal/ui/document.ts';
import { type Content, type Html, html } from '../portal/ui/html.ts';
import { icon } from '../portal/ui/icons.ts';
import { codeBlock } from '../portal/ui/json-view.ts';
import { badge, card, copyButton, facts, linkButton, prose, type Tone } from '../portal/ui/parts.ts';
import { schemaFields } from '../portal/ui/schema-fields.ts';
import { type Call, curlLine, type Server, schemaOf } from './curl-line.ts';

const METHOD_TONES: Record<string, Tone> = { GET: 'info', POST: 'good', DELETE: 'bad' };

const CONVENTIONS: [string, string][] = [
  [
    'Keys',
    'Send `Authorization: Bearer KEY`. A key belongs to one tenant, test or live. The admin token acts as a tenant with the header `x-tenant-id`.',
  ],
  ['Format', 'JSON in UTF-8. Times are ISO 8601. An unknown field gets a 422 that names it.'],
  ['Lists', 'A list is `{data, nextCursor}`, newest first. Pass `nextCursor` as `cursor` for the next page.'],
  [
    'Errors',
    'An error is `{error: {code, message, field}}`. After a 503, wait `Retry-After` seconds and try again.',
  ],
];

/** In the order of the page. */
const AUDIENCES = ['Your tenant', 'Operator', 'Kustomer-compatible'] as const;

function audienceOf({ tags, description }: Call): (typeof AUDIENCES)[number] {
  if (tags.includes('admin')) return 'Operator';
  return description.includes('org.permission.outbound_webhook') ? 'Kustomer-compatible' : 'Your tenant';
}

/** The operator's calls are told apart by the next word of their path. */
function subjectOf({ tags: [tag = ''], path }: Call): string {
  return capitalized((tag === 'admin' ? String(path.split('/')[3]) : tag).replaceAll('-', ' '));
}

function parameterFields({ parameters }: Call, place: string, title: string): Content {
  const here = parameters.filter((parameter) => parameter.in === place);
  const properties = Object.fromEntries(here.map(({ name, schema }) => [name, schema]));
  const required = here.filter((parameter) => parameter.required).map(({ name }) => name);
  return (
    here.length > 0 && html`<div><h4>${title}</h4>${schemaFields(new Shape({ properties, required }))}</div>`
  );
}

function callSection(server: Server, call: Call): Html {
  const { operationId, method, path, summary } = call;
  const body = schemaOf(call.requestBody);
  const curl = curlLine(server, call);
  const answers = Object.entries(call.responses)
    .filter(([status]) => status.startsWith('2'))
    .map(([status, response]) => {
      const schema = schemaOf(response);
      const label = html`<code>${status}</code><span class="soft">${response.description}</span>`;
      return schema?.properties
        ? html`<details class="fold"><summary>${label}</summary><div>${schemaFields(new Shape(schema), { marksRequired: false })}</div></details>`
        : html`<p class="card-note"><code>${status}</code> ${response.description}</p>`;
    });
  return html`<article class="call" id="${operationId}">
    <div class="stack">
      <div><h3><a href="#${operationId}">${summary}</a></h3><p class="lead">${prose(call.description)}</p></div>
      ${parameterFields(call, 'path', 'Path')}${parameterFields(call, 'query', 'Query')}
      ${Object.keys(body?.properties ?? {}).length > 0 && html`<div><h4>Body</h4>${schemaFields(new Shape(body))}</div>`}
    </div>
    <div class="card">
      <div class="card-head"><span>${badge(METHOD_TONES[method] ?? 'warn', method)} <code>${path}</code></span>${copyButton(curl, `the curl line for ${operationId}`)}</div>
      ${codeBlock(curl)}${answers}
    </div>
  </article>`;
}

/** The OpenAPI document as one page, which needs no script and nothing from outside. */
export function referencePage(
  look: Look,
  { servers: [{ url }], paths }: OpenApiDocument,
  source: string,
): Html {
  const { root, branding } = look;
  const server = { url, keyName: branding.name ? 'API_KEY' : 'HOOKWRIGHT_KEY' };
  const calls = Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => ({
      ...(operation as Call),
      path,
      method: method.toUpperCase(),
    })),
  );
  const groups = AUDIENCES.flatMap((audience) =>
    [
      ...Map.groupBy(
        calls.filter((call) => audienceOf(call) === audience),
        subjectOf,
      ),
    ].map(([name, members], index) => ({
      audience,
      name,
      members,
      isFirst: index === 0,
      id: `${audience} ${name}`.toLowerCase().replace(/\W+/g, '-'),
    })),
  );
  const isFor = (wanted: (typeof AUDIENCES)[number]): boolean =>
    groups.some(({ audience }) => audience === wanted);
  const conventions = facts([
    ['Base URL', html`<code>${url}</code>`],
    [
      'Before you paste',
      html`<p>The <code>curl</code> lines need a key in your shell: <code>export ${server.keyName}=…</code>${
        isFor('Operator') &&
        html`, or <code>ADMIN_TOKEN</code> for the operator's calls.
        The operator makes keys on <a href="${root}/operator/organizations">an organization's page</a>`
      }.</p>`,
    ],
    ...CONVENTIONS.map(([label, text]): [string, Content] => [label, prose(text)]),
    ['Kustomer-compatible calls', isFor('Kustomer-compatible') && 'These use JSON:API for lists and errors.'],
  ]);
  return htmlDocument(
    look,
    `API reference · ${productName(branding)}`,
    html`<a class="skip" href="#main">Skip to content</a>
<div class="frame reference">
  <nav class="side" aria-label="Calls">
    <div class="owner">${logo(look)}<bdi>${productName(branding)} API</bdi></div>
    <div class="entries">${groups.map(({ audience, name, id, isFirst }) => html`${isFirst && html`<strong>${audience}</strong>`}<a href="#${id}">${name}</a>`)}</div>
  </nav>
  <main id="main">
    <div class="heading"><div><h1>API reference</h1><p class="lead">The calls of this server, from the schemas that check its requests.</p></div>
      ${linkButton(source, [icon('code'), 'OpenAPI 3.1'])}</div>
    ${card('Conventions', conventions)}
    ${groups.map(({ audience, name, id, members }) => html`<section id="${id}" class="calls"><h2>${name} <small>${audience}</small></h2>${members.map((call) => callSection(server, call))}</section>`)}
  </main>
</div>
<div id="announcer" class="unseen" role="status"></div>`,
  );
}
