import { type Content, type Html, html } from './html.ts';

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
