import type { LockMode } from '@mikro-orm/core';
import type { TenantRef } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { notFound } from '../errors/refusal.ts';
import { type Page, type PageRequest, toPage } from '../input/page.ts';
import { Source } from './source-entities.ts';

export async function findSource(
  db: Session,
  tenant: TenantRef,
  id: string,
  lockMode?: LockMode,
): Promise<Source> {
  const source = await db.em.findOne(
    Source,
    { tenantKey: tenant.key, id, deletedAt: null },
    { lockMode, refresh: true },
  );
  if (!source) throw notFound('source');
  return source;
}

export async function listSources(
  db: Session,
  tenant: TenantRef,
  { limit, cursor }: PageRequest<number>,
): Promise<Page<Source>> {
  const where = {
    tenantKey: tenant.key,
    deletedAt: null,
    ...(cursor === undefined ? {} : { key: { $lt: cursor } }),
  };
  const sources = await db.em.find(Source, where, { orderBy: { key: 'desc' }, limit: limit + 1 });
  return toPage(sources, limit, ({ key }) => key);
}

/** For narrowing the search for an event, which outlives its source and is itself looked up by tenant. */
export async function findSourceKey(db: Session, id: string | undefined): Promise<number | undefined> {
  if (id === undefined) return undefined;
  const source = await db.em.findOne(Source, { id }, { fields: ['key'] });
  if (!source) throw notFound('event');
  return source.key;
}
