import { z } from 'zod';

export interface Page<Item> {
  data: Item[];
  nextCursor: string | null;
  /** Of a search for text that has more to look at. */
  searchedBackTo?: Date;
}

export interface PageRequest<Position> {
  limit: number;
  /** Where the last page ended. */
  cursor?: Position | undefined;
}

const LIMIT_RULE = 'must be a whole number from 1 to 200';

function decode(cursor: string): unknown {
  try {
    return JSON.parse(Buffer.from(cursor, 'base64url').toString());
  } catch {
    return undefined;
  }
}

/** The `limit` and `cursor` parameters of a list whose positions have the given shape. */
export function pageFields<Position>(position: z.ZodType<Position>) {
  return {
    limit: z.coerce.number(LIMIT_RULE).int(LIMIT_RULE).min(1, LIMIT_RULE).max(200, LIMIT_RULE).default(50),
    cursor: z
      .string()
      .transform((cursor, context) => {
        const parsed = position.safeParse(decode(cursor));
        if (!parsed.success) context.addIssue('must be the nextCursor of an earlier page of this list');
        return parsed.data ?? z.NEVER;
      })
      .optional(),
  };
}

export function pageSchema<Item extends z.ZodType>(item: Item) {
  return z.object({ data: z.array(item), nextCursor: z.string().nullable() });
}

export function searchPageSchema<Item extends z.ZodType>(item: Item) {
  return pageSchema(item).extend({
    searchedBackTo: z
      .date()
      .optional()
      .describe('With `q` and a `nextCursor`: the search has looked at everything after this time.'),
  });
}

export function toCursor(position: unknown): string {
  return Buffer.from(JSON.stringify(position)).toString('base64url');
}

/** Makes a page of `rows`, which were fetched with one more than `limit` to learn whether more follow. */
export function toPage<Row>(rows: Row[], limit: number, positionOf: (row: Row) => unknown): Page<Row> {
  const data = rows.slice(0, limit);
  const last = rows.length > limit ? data.at(-1) : undefined;
  return { data, nextCursor: last ? toCursor(positionOf(last)) : null };
}

export function mapPage<Row, Item>(page: Page<Row>, present: (row: Row) => Item): Page<Item> {
  return { ...page, data: page.data.map(present) };
}
