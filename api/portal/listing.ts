import type { z } from 'zod';
import { Refusal } from '../../src/errors/refusal.ts';
import type { Page } from '../../src/input/page.ts';
import { parseInput } from '../../src/input/parse-input.ts';
import { fieldsOf, type Parts, showParts } from './forms/field.ts';
import type { Visit } from './page.ts';
import { type Content, html, withQuery } from './ui/html.ts';
import { emptyState, linkButton } from './ui/parts.ts';

interface Search<Query, Row> {
  /** The API's query, whose names the filters have. */
  schema: z.ZodType<Query>;
  find(query: Query): Promise<Page<Row>>;
  filters?: Parts;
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
  { schema, find, filters, verb = 'Filter' }: Search<Query, Row>,
): Promise<Listing<Row>> {
  const fields = fieldsOf(filters);
  const typed = Object.fromEntries(fields.flatMap(({ name }) => form.inputsOf(name)));
  const isFiltered = Object.keys(typed).length > 0;
  const cursor = form.text('cursor');
  let found: Page<Row> = { data: [], nextCursor: null };
  try {
    found = await find(parseInput(schema, { ...form.read(fields), cursor }));
  } catch (error) {
    if (!(error instanceof Refusal && error.kind === 'invalid')) throw error;
    form.refuse(error, fields);
  }
  const { data: rows, nextCursor } = found;

  const pager =
    (cursor || nextCursor) &&
    html`<div class="pager">
      ${cursor && linkButton(withQuery(path, typed), 'First page', 'small')}
      ${nextCursor && linkButton(withQuery(path, { ...typed, cursor: nextCursor }), 'Next page', 'small')}
    </div>`;
  const whyNone = (none: Content, noMatch: Content): Content => {
    if (form.refusal) {
      const advice = form.problems.size > 0 ? 'A filter needs another look.' : form.refusal.message;
      return emptyState('warning', 'Nothing can be listed', advice);
    }
    if (cursor) return emptyState('search', 'Nothing more', 'The rows that were here have gone or changed.');
    return isFiltered ? noMatch : none;
  };
  return {
    rows,
    filterBar: html`<form class="filters" action="${path}" role="search" autocomplete="off">${showParts(form, filters)}
      <div class="actions"><button class="button">${verb}</button>${isFiltered && html`<a href="${path}">Clear</a>`}</div></form>`,
    show: (table, none, noMatch = none) => [rows.length > 0 ? table : whyNone(none, noMatch), pager],
  };
}
