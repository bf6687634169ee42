import type { HonoRequest } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { z } from 'zod';

export interface Fault {
  status: ContentfulStatusCode;
  code: string;
  message: string;
  field?: string | undefined;
}

export interface ErrorFormat {
  /** Its name among the OpenAPI document's schemas. */
  name: string;
  schema: z.ZodType;
  body(fault: Fault, request: HonoRequest): object;
}

const code = z.string().describe('What went wrong, for programs.');
const message = z.string().describe('What went wrong, for people.');

export const PLAIN_ERRORS: ErrorFormat = {
  name: 'Error',
  schema: z.object({
    error: z.object({
      code,
      message,
      field: z.string().optional().describe('The dotted path of the input at fault, like `events.17.type`.'),
    }),
  }),
  body: ({ code, message, field }) => ({ error: { code, message, field } }),
};

const source = z
  .object({ pointer: z.string(), parameter: z.string(), header: z.string() })
  .partial()
  .describe('The input at fault: a JSON Pointer into the body, a query parameter or a header.');

function sourceOf(field: string, request: HonoRequest): z.output<typeof source> {
  if (field === 'x-tenant-id') return { header: field };
  if (request.method === 'GET' || Object.hasOwn(request.query(), field)) return { parameter: field };
  if (field === 'body') return { pointer: '' };
  return { pointer: `/${field.replaceAll('~', '~0').replaceAll('/', '~1').replaceAll('.', '/')}` };
}

export const JSON_API_ERRORS: ErrorFormat = {
  name: 'JsonApiErrors',
  schema: z.object({
    errors: z.array(z.object({ status: z.string(), code, detail: message, source: source.optional() })),
  }),
  body: ({ status, code, message, field }, request) => ({
    errors: [
      { status: String(status), code, detail: message, source: field ? sourceOf(field, request) : undefined },
    ],
  }),
};
