import { Mistyped } from '../../../src/errors/mistyped.ts';
import { Refusal } from '../../../src/errors/refusal.ts';
import { counted } from '../../../src/input/words.ts';
import { membersOf } from '../../../src/json/cut-json.ts';
import { checkJsonDepth } from '../../../src/json/parse-json.ts';
import { CommandError } from '../command-error.ts';
import { textOf, trimmed } from './cell-text.ts';
import { type Column, columnFor, parseOneLine, unknownColumn } from './columns.ts';
import { type Cell, type CsvRecord, readRecords } from './csv-records.ts';

/** `text` is the row as the API takes it. No fault quotes a cell. */
export type GoodRow = { line: number; text: string };
export type FileRow = GoodRow | { line: number; fault: string };

/** Each value is JSON. */
type Fields = Map<string, string>;

const DELIMITERS = [',', ';', '\t', '|'];
const LINES_TO_HEADER = 50;
const AFTER_LINE = /(?<=\r\n|\n|\r(?!\n))/;

/** Old systems mostly keep them as `{"Name":"value"}`. */
function listHeaders(fields: Fields): void {
  const headers = fields.get('headers');
  if (!headers?.startsWith('{')) return;
  const members = membersOf(headers);
  const pairs = [...members].map(([name, value]) => `{"name":${JSON.stringify(name)},"value":${value}}`);
  fields.set('headers', members.has('name') && members.has('value') ? `[${headers}]` : `[${pairs}]`);
}

/** `read` throws a `Mistyped` or a `Refusal` with a whole sentence. */
function rowAt(line: number, read: () => Fields): FileRow {
  try {
    const fields = read();
    listHeaders(fields);
    const text = `{${[...fields].map(([name, json]) => `"${name}":${json}`)}}`;
    // As deep as it lies in a call, which it would take with it.
    checkJsonDepth(`[[${text}]]`);
    return { line, text };
  } catch (error) {
    if (error instanceof Mistyped || error instanceof Refusal) return { line, fault: error.message };
    throw error;
  }
}

function about<Value>(subject: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw error instanceof Mistyped ? new Mistyped(`${subject} ${error.message}`) : error;
  }
}

/** An id may be a number, and a string may stand for anything, as in a cell. */
function jsonFor({ isText, read }: Column, json: string): string | undefined {
  if (json === 'null' || json === '""') return undefined;
  if (json.startsWith('"')) return read(isText ? JSON.parse(json) : trimmed(JSON.parse(json)));
  return /^-?\d+$/.test(json) ? read(json) : json;
}

function fieldsOfLine(text: string): Fields {
  if (!text.startsWith('{'))
    throw new Mistyped('It is not a JSON object. Each line must be one whole endpoint.');
  about('It', () => parseOneLine(text));
  const fields: Fields = new Map();
  for (const [name, json] of membersOf(text)) {
    const column = columnFor(name);
    if (!column) throw new Mistyped(unknownColumn(name, 'field'));
    if (fields.has(column.name)) throw new Mistyped(`${column.name} is given twice.`);
    const value = about(column.name, () => jsonFor(column, json));
    if (value !== undefined) fields.set(column.name, value);
  }
  return fields;
}

function readJsonLines(text: string): FileRow[] {
  return text
    .split(/\r\n|\r|\n/)
    .flatMap((line, index) => (line.trim() ? rowAt(index + 1, () => fieldsOfLine(line.trim())) : []));
}

interface Header {
  index: number;
  delimiter: string[];
  cells: Cell[];
}

const holdsUrl = (cells: Cell[]): boolean => cells.some(({ text }) => /^\s*https?:\/\//i.test(text));

/** The line, and the delimiter, that give the most of our columns. So a title, or `sep=;`, needs no rule. */
function findHeader(lines: string[]): Header | undefined {
  let best: Header | undefined;
  let most = 1;
  for (const [index, line] of lines.entries()) {
    for (const mark of DELIMITERS) {
      // Where the header has a space after each delimiter, so may the rows.
      const delimiter =
        line.includes(mark) && line.split(mark).length === line.split(`${mark} `).length
          ? [`${mark} `, mark]
          : [mark];
      const cells = readRecords(line, delimiter)[0]?.cells ?? [];
      const names = cells.flatMap(({ text }) => columnFor(text)?.name ?? []);
      const score = names.length + Number(names.includes('url') && cells.length > 1);
      if (score > most && !holdsUrl(cells)) [best, most] = [{ index, delimiter, cells }, score];
    }
  }
  return best;
}

/** A column with no heading is undefined. */
function columnsOf({ index, cells }: Header): (Column | undefined)[] {
  const faults = new Set<string>();
  const names = new Set<string>();
  const columns = cells.map(({ text }) => {
    const column = columnFor(text);
    if (!column && trimmed(text)) faults.add(unknownColumn(text, 'column'));
    if (column && names.has(column.name)) faults.add(`There are two columns for ${column.name}.`);
    if (column) names.add(column.name);
    return column;
  });
  if (faults.size === 0 && !names.has('url')) faults.add('The column url is missing.');
  if (faults.size === 0 && !names.has('externalId') && !names.has('tenantId'))
    faults.add('The column externalId is missing.');
  if (faults.size > 0)
    throw new CommandError(`Line ${index + 1}: ${[...faults].join(' ')} Nothing was imported.`);
  return columns;
}

/** A stray quote runs on to the next, and takes the rows between, with their secrets, into one cell. */
function swallowsRows({ text }: Cell, column: Column | undefined): boolean {
  const [, ...later] = text.trim().split(/[\r\n]+/);
  if (column?.name === 'secret') return later.length > 0 && !text.includes('-----BEGIN');
  return later.some((line) => /[,;\t|] ?https?:\/\/|^https?:\/\/[^\s,;|]+[,;\t|]\S/i.test(line));
}

function fieldsOfRecord({ cells, fault }: CsvRecord, columns: (Column | undefined)[]): Fields {
  if (fault) throw new Mistyped(fault);
  const runOn = cells.findIndex((cell, index) => swallowsRows(cell, columns[index]));
  if (runOn >= 0) {
    const lines = cells[runOn]?.text.match(/\r\n?|\n/g)?.length ?? 0;
    throw new Mistyped(
      `The quote that opens its cell ${runOn + 1} is closed only ${counted(lines, 'line')} on, so none of these lines was read.`,
    );
  }
  // Even if the last are blank: a list that isn't quoted has then pushed its second item into the next column.
  if (cells.length > columns.length) {
    const counts = `It has ${cells.length} cells, and the header has ${columns.length}.`;
    throw new Mistyped(`${counts} A cell that holds the delimiter must be in quotes.`);
  }
  const fields: Fields = new Map();
  for (const [index, cell] of cells.entries()) {
    const column = columns[index];
    if (!column && trimmed(cell.text))
      throw new Mistyped(`Its cell ${index + 1} is in a column that has no heading.`);
    if (!column) continue;
    about(column.name, () => {
      const text = textOf(column.name, cell);
      if (text) fields.set(column.name, column.read(text));
    });
  }
  return fields;
}

function readCsv(text: string): FileRow[] {
  const lines = text.split(AFTER_LINE, LINES_TO_HEADER);
  const header = findHeader(lines);
  if (!header)
    throw new CommandError('The file has no header, which is a line like externalId,url,eventTypes,secret.');
  const { index, delimiter } = header;
  const columns = columnsOf(header);
  const isHeaderAgain = ({ cells }: CsvRecord): boolean =>
    cells.length === columns.length && cells.every((cell, at) => columnFor(cell.text) === columns[at]);

  // Sorting a sheet can put rows there.
  const above = readRecords(lines.slice(0, index).join(''), delimiter)
    .filter(({ cells }) => holdsUrl(cells) && cells.filter((cell) => cell.text).length > 2)
    .map(({ line }) => ({ line, fault: `It is above the header, which is line ${index + 1}.` }));
  const below = readRecords(text.slice(lines.slice(0, index + 1).join('').length), delimiter, index + 2)
    .filter((record) => !isHeaderAgain(record))
    .map((record) => rowAt(record.line, () => fieldsOfRecord(record, columns)));
  return [...above, ...below];
}

/** The rows of CSV or JSON Lines. It throws only for what is wrong with all of them. */
export function readRows(text: string): FileRow[] {
  if (/^\s*\[\s*\{/.test(text))
    throw new CommandError("The file is one JSON list. Write an object a line, as `jq -c '.[]'` does.");
  if (text.trim() === '') throw new CommandError('The file is empty.');
  // A broken first line is still one bad row.
  const [first = '', second = ''] = text.trimStart().split(/(?:\r\n?|\n)\s*/, 2);
  return first.startsWith('{') || /^\{".*\}$/.test(second.trim()) ? readJsonLines(text) : readCsv(text);
}
