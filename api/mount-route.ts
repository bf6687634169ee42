import type { HttpBindings } from '@hono/node-server';
import { zValidator } from '@hono/zod-validator';
import type { Hono, MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import type { TenantRef } from '../src/context/context.ts';
import { notFound, Refusal } from '../src/errors/refusal.ts';
import { checkInput, inputRefusal } from '../src/input/parse-input.ts';
import { checkJsonDepth, checkUtf8 } from '../src/json/parse-json.ts';
import { stringifyJson } from '../src/json/raw-json.ts';
import { malformedJson } from '../src/json/syntax-error.ts';
import { actorOf, authenticate, authorize, type Caller } from './authenticate.ts';
import { letIn } from './let-in.ts';
import type { LoadLimits, Pass } from './load-limits.ts';
import { DEFAULT_BODY_LIMIT, readBody } from './read-body.ts';
import { type ApiServices, needsBody, type Route } from './route.ts';

export interface ApiEnv {
  Bindings: HttpBindings;
  Variables: {
    caller: Caller;
    tenant: TenantRef | undefined;
    bodyText: string;
    pass: Pass;
    errorFormat: Route['errorFormat'];
  };
}

const NO_QUERY = z.strictObject({});

function validate(target: 'query' | 'json', schema: z.ZodType): MiddlewareHandler {
  return zValidator(
    target,
    schema,
    (result) => {
      if (!result.success) throw inputRefusal(result.error, result.data);
    },
    { validationFunction: checkInput },
  );
}

function validateJson(schema: z.ZodType): MiddlewareHandler<ApiEnv> {
  const validator = validate('json', schema);
  return (c, next) => {
    checkJsonDepth(c.get('bodyText'));
    // The validator's one HTTPException is for malformed JSON, and doesn't say why or where.
    return validator(c, next).catch((error: unknown) => {
      throw error instanceof HTTPException ? malformedJson(c.var.bodyText) : error;
    });
  };
}

function validateParams(schema: z.ZodType): MiddlewareHandler {
  return zValidator('param', schema, (result) => {
    if (!result.success) throw notFound('resource');
  });
}

/** A body is JSON whatever its declared type, as `curl -d` calls it a form. */
function receiveJson(route: Route): MiddlewareHandler<ApiEnv> {
  const { bodyLimit = DEFAULT_BODY_LIMIT } = route;
  return async (c, next) => {
    const pass = c.get('pass');
    const bytes = await readBody(c.env.incoming, bodyLimit, pass);
    if (bytes.length === 0 && needsBody(route))
      throw new Refusal('malformed_json', 'The body is empty. This call needs a JSON object.');
    await pass.makeRoomForBody(bytes.length);
    checkUtf8(bytes);
    // @hono/node-server takes a body that has been read already from `rawBody`.
    const rawBody = bytes.length > 0 ? bytes : Buffer.from('{}');
    Object.assign(c.env.incoming, { rawBody });
    c.req.raw.headers.set('content-type', 'application/json');
    // Hono keeps this text, and the validator parses the same one.
    c.set('bodyText', await c.req.text());
    await next();
  };
}

export function mountRoute(app: Hono<ApiEnv>, services: ApiServices, route: Route, limits: LoadLimits): void {
  const chooseErrorFormat: MiddlewareHandler<ApiEnv> = (c, next) => {
    c.set('errorFormat', route.errorFormat);
    return next();
  };
  const guard: MiddlewareHandler<ApiEnv> = async (c, next) => {
    const caller = await authenticate(services, (name) => c.req.header(name));
    c.set('caller', caller);
    if (!caller.tenant || route.access === 'admin') c.get('pass').belongTo(caller.kind);
    else c.get('pass').countAgainst(caller.tenant, route.access === 'publish' ? 'publish' : 'other');
    c.set('tenant', authorize(caller, route));
    await next();
  };
  const steps = [
    chooseErrorFormat,
    letIn(limits),
    guard,
    ...(route.params ? [validateParams(route.params)] : []),
    validate('query', route.query ?? NO_QUERY),
    ...(route.body ? [receiveJson(route)] : []),
    ...(route.body && !route.parsesOwnBody ? [validateJson(route.body)] : []),
  ];
  const path = route.nameHasSlashes ? route.path.replace(':name', ':name{[^]+}') : route.path;
  for (const step of steps) app.on(route.method, path, step);

  app.on(route.method, path, async (c) => {
    // Hono builds this anew each time that it is read.
    const variables = c.var;
    const { caller, tenant, pass } = variables;
    const valid = (target: 'param' | 'query' | 'json'): unknown => c.req.valid(target as never);
    const start = async (answerBytes = 0): Promise<void> => {
      if (caller.tenant && route.access !== 'admin') await pass.takeTurn(route.method);
      await pass.makeRoomForAnswer(answerBytes);
    };
    // Publishes share their connections, and have lines of their own.
    if (route.access !== 'publish' && !route.waits) await start(route.answerBytes);
    let status = route.status;
    const result = await route.handle({
      services,
      context: { ...services, actor: actorOf(caller), tenant },
      ...variables,
      params: valid('param'),
      query: valid('query'),
      body: valid('json'),
      header: (name) => c.req.header(name),
      gone: () => c.req.raw.signal,
      resume: async (answerBytes) => {
        authorize(await authenticate(services, (name) => c.req.header(name)), route);
        await start(answerBytes);
      },
      useOtherStatus: () => {
        status = route.otherStatus?.status ?? status;
      },
    });
    if (status === 204) return c.body(null, status);
    return c.body(stringifyJson(result), status, {
      'content-type': 'application/json',
      'cache-control': 'no-store',
    });
  });
}
