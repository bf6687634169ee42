import type { z } from 'zod';
import { Refusal } from '../../src/errors/refusal.ts';
import type { Page } from '../../src/input/page.ts';
import { parseInput } from '../../src/input/parse-input.ts';
import { fieldsOf, type Parts, showParts } from './forms/field.ts';
import type { Visit } from './page.ts';
import { type Content, html, withQuery } from './ui/html.ts';
import { emptyState } from './ui/parts.ts';
import { moment } from './ui/times.ts';

interface Search<Query, Row> {
  /** The API's query, whose names the filters have. */
  schema: z.ZodType<Query>;
  find(query: Query): Promise<Page<Row>>;
  filters?: Parts;
  /** The rows on a page, if not the API's default. */
  size?: number;
  /** The label of the filters' button. */
  verb?: string;
}

export interface Listing<Row> {
  rows: Row[];
  filterBar: Content;
  /** The rows' table with its pager, or else why there are none. */
  show(table: Content, none: Content, noMatch?: Content): Content;
}

/** One page of a list, at the place that the address names. Its links carry the filters as they were typed. */
export async function listing<Query, Row>(
  { form, path }: Visit,
  { schema, find, filters, size, verb = 'Filter' }: Search<Query, Row>,
): Promise<Listing<Row>> {
  const fields = fieldsOf(filters);
  const typed = Object.fromEntries(fields.flatMap(({ name }) => form.inputsOf(name)));
  const isFiltered = Object.keys(typed).length > 0;
  const cursor = form.text('cursor');
  let found: Page<Row> = { data: [], nextCursor: null };
  let limit = 0;
  try {
    const query = parseInput(schema, { ...form.read(fields), cursor, limit: size?.toString() });
    limit = (query as { limit?: number }).limit ?? 0;
    found = await find(query);
  } catch (error) {
    if (!(error instanceof Refusal && error.kind === 'invalid')) throw error;
    form.refuse(error, fields);
  }
  const { data: rows, nextCursor, searchedBackTo } = found;
  // A page whose work is bounded can end before it is full. assets/read-on.js then fetches the next ones.
  const isShort = nextCursor !== null && rows.length < limit;
  const isSearch = !form.refusal && (isShort || 'q' in typed);
  const noneSoFar = rows.length === 0 && (!cursor || form.text('sofar') === 'none');

  const next = withQuery(path, { ...typed, cursor: nextCursor, sofar: noneSoFar ? 'none' : null });
  const pager =
    (cursor || nextCursor || isSearch) &&
    html`<div class="pager">
      ${isSearch && html`<p class="reach">${nextCursor ? reachOf(searchedBackTo) : 'The search has reached the end.'}</p>`}
      ${cursor && html`<a class="button small" rel="first" href="${withQuery(path, typed)}">First page</a>`}
      ${isShort && html`<button type="button" class="button small" data-stop hidden>Stop</button>`}
      ${nextCursor && html`<a class="button small" rel="next" ${isShort && html`data-wanted="${limit - rows.length}"`} href="${next}">${isShort ? 'Look further back' : 'Next page'}</a>`}
    </div>`;
  const whyNone = (none: Content, noMatch: Content): Content => {
    if (form.refusal) {
      const advice = form.problems.size > 0 ? 'A filter needs another look.' : form.refusal.message;
      return emptyState('warning', 'Nothing can be listed', advice);
    }
    if (nextCursor) return emptyState('search', 'Nothing here so far', 'There is more to look through.');
    if (!noneSoFar) return emptyState('search', 'Nothing more', 'The list has nothing further back.');
    return isFiltered ? noMatch : none;
  };
  return {
    rows,
    filterBar: html`<form class="filters" action="${path}" role="search" autocomplete="off">${showParts(form, filters)}
      <div class="actions"><button class="button">${verb}</button>${isFiltered && html`<a href="${path}">Clear</a>`}</div></form>`,
    show: (table, none, noMatch = none) =>
      html`<div class="listing" ${isSearch && 'data-search'}><div data-rows="${rows.length > 0 ? 'some' : 'none'}">${rows.length > 0 ? table : whyNone(none, noMatch)}</div>${pager}</div>`,
  };
}

function reachOf(searchedBackTo: Date | undefined): Content {
  return searchedBackTo
    ? html`Looked back to ${moment(searchedBackTo)}.`
    : 'Older entries have not been looked at yet.';
}
