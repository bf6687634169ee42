import { type Content, type Html, html, withQuery } from './html.ts';
import { linkButton } from './parts.ts';

/** `main` takes the spare width. The other kinds don't wrap, and `number` is set to the right. */
export type Column<Row> = [heading: string, cell: (row: Row) => Content, kind?: 'main' | 'number'];

/** At phone width each row becomes a block, and `data-label` names its numbers. */
export function table<Row>(rows: Row[], columns: Column<Row>[], idOf?: (row: Row) => string): Html {
  const cells = (row: Row): Html[] =>
    columns.map(
      ([heading, cell, kind]) => html`<td class="${kind}" data-label="${heading}">${cell(row)}</td>`,
    );
  return html`<table>
    <thead><tr>${columns.map(([heading, , kind]) => html`<th scope="col" class="${kind}">${heading}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr ${idOf && html`id="row-${idOf(row)}"`}>${cells(row)}</tr>`)}</tbody>
  </table>`;
}

/** `query` is that of the page that is shown. */
export function pager(path: string, query: Record<string, string>, nextCursor: string | null): Content {
  if (!query.cursor && !nextCursor) return null;
  return html`<div class="pager">
    ${query.cursor && linkButton(withQuery(path, { ...query, cursor: null }), 'First page', 'small')}
    ${nextCursor && linkButton(withQuery(path, { ...query, cursor: nextCursor }), 'Next page', 'small')}
  </div>`;
}
