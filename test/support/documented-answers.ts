import { Ajv2020 } from 'ajv/dist/2020.js';
import ajvFormats from 'ajv-formats';

/** The document lets objects gain fields, for the sake of generated clients. Here they may have no others. */
function closeObjects(_, value) {
  const isOpen = value?.type === 'object' && value.properties && !('additionalProperties' in value);
  return isOpen ? { ...value, additionalProperties: false } : value;
}

/** From the text of an OpenAPI document, makes a function that throws at an answer that departs from it. */
export function answerChecker(documentText) {
  const { paths, components } = JSON.parse(documentText, closeObjects);
  const ajv = ajvFormats(
    new Ajv2020({ allowUnionTypes: true, validateSchema: false, code: { optimize: false } }),
  );
  // A fixed path goes before a template that also fits it.
  const templates = Object.keys(paths)
    .sort((a, b) => a.split('{').length - b.split('{').length)
    .map((path) => [path, new RegExp(`^${path.replace(/\{\w+\}/g, '[^/]+')}/?$`)]);

  return (method, pathname, { status, headers, text, body }) => {
    const verb = method.toLowerCase();
    const [path] = templates.find(([path, pattern]) => paths[path][verb] && pattern.test(pathname)) ?? [];
    const fail = (what) => {
      throw new Error(
        `${method} ${path ?? pathname} ${status} departs from /openapi.json: ${what}\n${text.slice(0, 2000)}`,
      );
    };
    if (!path) return status < 400 ? fail('there is no such call') : undefined;
    const { responses } = paths[path][verb];
    const response =
      responses[status] ?? responses[`${String(status)[0]}XX`] ?? fail('it has no such status');
    if (!response.content) return text === '' ? undefined : fail('it should have no body');
    const type = headers.get('content-type')?.split(';')[0];
    const { schema } = response.content[type] ?? fail(`it has no content of the type ${type}`);
    if (!ajv.validate(schema.$ref ? components.schemas[schema.$ref.split('/').at(-1)] : schema, body)) {
      fail(`${ajv.errorsText()} ${JSON.stringify(ajv.errors[0].params)}`);
    }
  };
}

let checker;

/** Every API of a test file serves the same document, so it is fetched once, from the first that starts. */
export async function loadDocument(apiUrl) {
  checker ??= answerChecker(await (await fetch(`${apiUrl}/openapi.json`)).text());
}

/** Holds an answer under /v1 to the document. */
export function expectDocumented(method, url, answer) {
  const { pathname } = new URL(url);
  // Node itself refuses a request whose head is too large, before any route sees it.
  if (pathname.startsWith('/v1/') && answer.status !== 431) checker?.(method, pathname, answer);
}
