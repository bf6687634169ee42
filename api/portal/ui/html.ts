import { html } from 'hono/html';

export { html };

export type Html = ReturnType<typeof html>;

/** What a template takes. A string is escaped, and null, undefined and booleans leave nothing. */
export type Content = Html | string | number | boolean | null | undefined | Content[];

/** A path with those of the parameters that have a value. */
export function withQuery(path: string, query: Record<string, string | null | undefined>): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}
