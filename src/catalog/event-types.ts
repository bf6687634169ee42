import { z } from 'zod';
import type { Session } from '../db/database.ts';
import { mapPage, type Page, pageFields, toPage } from '../input/page.ts';
import { time } from '../input/time.ts';
import { RawJson, rawJsonSchema } from '../json/raw-json.ts';
import { typeName } from './definition.ts';
import { EventType } from './event-type-entity.ts';

export const eventTypeView = z.object({
  name: z.string(),
  description: z.string().nullable(),
  schema: rawJsonSchema.nullable(),
  example: rawJsonSchema.nullable(),
  survivesErasure: z.boolean(),
  createdAt: z.date(),
  updatedAt: z.date(),
});
export type EventTypeView = z.infer<typeof eventTypeView>;

export const eventTypeQuery = z.strictObject(pageFields(z.tuple([time, typeName])));

/** Nothing changes a type while it is retired, so its `updatedAt` is when that happened. */
type State = 'active' | 'retired';

const inState = (state: State) => ({ retiredAt: state === 'retired' ? { $ne: null } : null });

/** Newest first, and by name among those that were imported together. */
export async function listEventTypes(
  db: Session,
  { limit, cursor }: z.infer<typeof eventTypeQuery>,
  state: State = 'active',
): Promise<Page<EventTypeView>> {
  const after = cursor && {
    $or: [{ createdAt: { $lt: cursor[0] } }, { createdAt: cursor[0], name: { $gt: cursor[1] } }],
  };
  const rows = await db.em.find(
    EventType,
    { ...inState(state), ...after },
    { orderBy: { createdAt: 'desc', name: 'asc' }, limit: limit + 1 },
  );
  const page = toPage(rows, limit, ({ createdAt, name }) => [createdAt, name]);
  return mapPage(page, showEventType);
}

/** The whole catalog, by name, for people to pick from. */
export async function listAllEventTypes(db: Session, state: State = 'active'): Promise<EventTypeView[]> {
  return (await db.em.find(EventType, inState(state), { orderBy: { name: 'asc' } })).map(showEventType);
}

export function showEventType({
  name,
  description = null,
  schema,
  example,
  survivesErasure,
  createdAt,
  updatedAt,
}: EventType): EventTypeView {
  return {
    name,
    description,
    schema: schema ? new RawJson(schema) : null,
    example: example ? new RawJson(example) : null,
    survivesErasure,
    createdAt,
    updatedAt,
  };
}
