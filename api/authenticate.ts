import { hash, timingSafeEqual } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Actor, TenantRef } from '../src/context/context.ts';
import { invalid, notFound, Refusal } from '../src/errors/refusal.ts';
import type { KnownTenant } from '../src/organizations/directory.ts';
import type { Scope } from '../src/organizations/organization-entities.ts';
import type { Settings } from '../src/settings/settings-schema.ts';
import type { ApiServices, Route } from './route.ts';

const TOKENS = { admin: 'ADMIN_TOKEN', publisher: 'PUBLISH_TOKEN', portal: 'PORTAL_TOKEN' } as const;

export type Caller =
  | { kind: keyof typeof TOKENS; token: string; tenant: KnownTenant | undefined }
  | {
      kind: 'key';
      keyId: string;
      keyName: string | null;
      token: string;
      tenant: KnownTenant;
      scopes: readonly Scope[];
    };

/** Every token is the operator's. The publish token changes nothing. */
export function actorOf(caller: Caller): Actor {
  return caller.kind === 'key'
    ? { kind: 'key', id: caller.keyId, name: caller.keyName }
    : { kind: 'admin', id: null, name: caller.kind === 'portal' ? 'portal token' : null };
}

/** Only settings are compared with, so this stays small. */
const digests = new LRUCache<string, Buffer>({
  max: 100,
  memoMethod: (known) => hash('sha256', known, 'buffer'),
});

/** In constant time. */
export function isOneOf(token: string, tokens: readonly string[]): boolean {
  if (tokens.length === 0) return false;
  const digest = hash('sha256', token, 'buffer');
  return tokens.some((known) => timingSafeEqual(digest, digests.memo(known)));
}

export function tokenKind(settings: Settings, token: string): keyof typeof TOKENS | undefined {
  return (Object.keys(TOKENS) as (keyof typeof TOKENS)[]).find((kind) =>
    isOneOf(token, settings[TOKENS[kind]]),
  );
}

export function bearerToken(authorization = ''): string {
  const token = /^bearer +(\S+)$/i.exec(authorization)?.[1];
  if (!token) throw new Refusal('unauthorized', 'Send your key in the header `Authorization: Bearer KEY`.');
  return token;
}

export async function authenticate(
  { settings, directory }: ApiServices,
  header: (name: string) => string | undefined,
): Promise<Caller> {
  const token = bearerToken(header('authorization'));
  if (isOneOf(token, settings.METRICS_TOKEN)) {
    throw new Refusal('missing_scope', 'The metrics token reads /metrics, and does nothing else.');
  }
  const tenantId = header('x-tenant-id');

  const kind = tokenKind(settings, token);
  if (kind) {
    const tenant = tenantId ? await directory.tenantById(tenantId) : undefined;
    if (tenantId && !tenant) throw notFound('tenant as the x-tenant-id header names');
    return { kind, token, tenant };
  }

  const key = await directory.keyHolder(token);
  if (!key) throw new Refusal('unauthorized', 'This key is not valid. It may have been revoked.');
  if (tenantId && tenantId !== key.tenant.id) throw notFound('tenant as the x-tenant-id header names');
  return { kind: 'key', token, ...key };
}

/** Lets the caller through or refuses. For a scope, returns the tenant that the caller acts as. */
export function authorize(caller: Caller, route: Route): TenantRef | undefined {
  const { access, otherScope } = route;
  if (caller.kind === 'publisher' && access !== 'publish') {
    throw new Refusal('missing_scope', 'The publish token publishes events, and does nothing else.');
  }
  if (caller.kind === 'portal' && !route.takesPortalToken) {
    const message = 'The portal token makes portal links, and makes or renames organizations by externalId.';
    throw new Refusal('missing_scope', `${message} It does nothing else.`);
  }
  if (access === 'any-key') return undefined;
  if (caller.kind === 'key') {
    if (access === 'admin') throw new Refusal('missing_scope', 'This call needs the admin token.');
    const scope = access === 'publish' ? 'events:write' : access;
    if (!caller.scopes.some((held) => held === scope || held === otherScope))
      throw new Refusal('missing_scope', `This key lacks the scope ${scope}.`);
  }
  if (access === 'admin' || access === 'publish' || route.findsOwnTenant) return undefined;
  if (!caller.tenant) throw invalid('x-tenant-id', 'Name the tenant to act as in the x-tenant-id header.');
  return caller.tenant;
}
