import { LockMode } from '@mikro-orm/core';
import { z } from 'zod';
import { audit } from '../audit/audit.ts';
import { changesBetween, type Fields } from '../audit/changes.ts';
import type { Context, DatabaseContext } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { conflict, notFound } from '../errors/refusal.ts';
import { refuseAlertType } from './alert-types.ts';
import type { Catalog } from './catalog.ts';
import { checkChange, type Definition, type TypeChange } from './definition.ts';
import { EventType } from './event-type-entity.ts';
import { type EventTypeView, eventTypeView, showEventType } from './event-types.ts';

export const savedEventTypeView = eventTypeView.extend({
  warnings: z
    .array(z.object({ field: z.string(), message: z.string() }))
    .describe(
      'What looks like a slip in the schema, such as a misspelt keyword. The type is saved all the same.',
    ),
});
type SavedEventType = z.infer<typeof savedEventTypeView>;

/** Until the transaction ends, nobody else changes the type. It finds a retired one too. */
async function lockEventType(db: Session, name: string): Promise<EventType> {
  const type = await db.em.findOne(
    EventType,
    { name },
    { lockMode: LockMode.PESSIMISTIC_WRITE, refresh: true },
  );
  if (!type) throw notFound('event type');
  return type;
}

/** Adds a type, or replaces the one of that name, retired or not. With `onlyNew` it refuses to replace. */
export async function saveEventType(
  context: DatabaseContext,
  { name, fields, warnings }: Definition,
  { now = new Date(), onlyNew = false } = {},
): Promise<SavedEventType> {
  refuseAlertType(name, 'name', 'replace');
  return context.db.transaction(async (db) => {
    const [added] = await db.sql(
      `insert into event_types (name, created_at, updated_at) values ($1, $2, $2)
       on conflict do nothing returning name`,
      [name, now],
    );
    const type = await lockEventType(db, name);
    if (onlyNew && !added) throw type.retiredAt ? retired(name) : exists(name);
    const action = added ? 'create' : type.retiredAt ? 'restore' : 'update';
    return { ...(await write({ ...context, db }, type, action, fields, now)), warnings };
  });
}

/** Changes only the fields given. A new schema must fit the example that stays, and the reverse. */
export async function updateEventType(
  context: Context & { catalog: Catalog },
  name: string,
  change: TypeChange,
): Promise<SavedEventType> {
  refuseAlertType(name, 'name', 'change');
  return context.db.transaction(async (db) => {
    const type = await lockEventType(db, name);
    await context.precondition?.(db);
    if (type.retiredAt) throw retired(name);
    const warnings = await checkChange(context.catalog.schemas, change, type);
    return { ...(await write({ ...context, db }, type, 'update', change)), warnings };
  });
}

/** Endpoints keep their subscriptions, and what was published is still delivered. */
export async function retireEventType(context: DatabaseContext, name: string): Promise<void> {
  refuseAlertType(name, 'name', 'retire');
  return context.db.transaction(async (db) => {
    const type = await lockEventType(db, name);
    if (type.retiredAt) throw notFound('event type');
    await write({ ...context, db }, type, 'retire');
  });
}

/** Brings a retired type back as it was. One that isn't retired is left alone. */
export function restoreEventType(context: DatabaseContext, name: string): Promise<EventTypeView> {
  return context.db.transaction(async (db) => {
    const type = await lockEventType(db, name);
    return type.retiredAt ? write({ ...context, db }, type, 'restore') : showEventType(type);
  });
}

function auditedFields({ description, schema, example, survivesErasure }: EventType): Fields {
  return { description, schema, example, survivesErasure };
}

async function write(
  context: DatabaseContext,
  type: EventType,
  action: 'create' | 'update' | 'retire' | 'restore',
  change: TypeChange = {},
  now = new Date(),
): Promise<EventTypeView> {
  const before = action === 'create' ? {} : auditedFields(type);
  Object.assign(type, change, { retiredAt: action === 'retire' ? now : null, updatedAt: now });
  const target = { id: type.name, name: type.name };
  await audit(context, `event_type.${action}`, target, changesBetween(before, auditedFields(type)));
  return showEventType(type);
}

const exists = (name: string): Error => conflict('type_exists', `${name} is in the catalog already.`, 'name');

const retired = (name: string): Error =>
  conflict('type_retired', `${name} is retired. Restore it first, which brings it back as it was.`, 'name');
