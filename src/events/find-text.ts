import type { Session } from '../db/database.ts';
import { type Page, toCursor } from '../input/page.ts';
import { jsonPattern, searchText, textPattern } from '../input/search-text.ts';

export const eventSearchText = searchText.describe(
  "Text in the event's id, subjects or data, in any letter case. A page may be short or empty before the end.",
);

/** A page of a search ends when any of these is spent. */
export interface SearchBudget {
  /** Entries of the list, whether or not its other filters let them through. */
  rows: number;
  bytes: number;
  /** What the other two cost depends on the machine, its cache and the text. */
  ms: number;
}

const PAGE_BUDGET: SearchBudget = { rows: 50_000, bytes: 64 * 2 ** 20, ms: 250 };

/** Reading a step's entries can't be cut short, so steps start small, and grow only while they are quick. */
const FIRST_STEP_ROWS = 250;
const MOST_STEP_ROWS = 4000;
const QUICK_STEP_MS = 30;

/** A row of a list, newest first. */
export interface Entry {
  /** null if another filter rules the row out. */
  eventKey: number | null;
}

/** Gives the next `size` entries, or fewer at the end of the list. */
export type ReadOn<Row> = (after: Row | undefined, size: number) => Promise<Row[]>;

export interface Findings<Row> {
  found: Row[];
  /** The last that was looked at, if the budget ran out. */
  reached?: Row | undefined;
}

// Most data has no escapes, and the pattern that allows for none is twice as quick. An erased event's is `null`.
const HOLDS_TEXT = String.raw`id ~ $2
  or (subjects is not null and exists(select from unnest(subjects) subject where subject ~ $2))
  or (erased_at is null and data ~ case when strpos(data, E'\\') = 0 then $2 else $3 end)`;

// Past the budget, rows fill the limit unread. The first is always read, so that every page gets somewhere.
const READ_EVENTS = `
  select * from (
    select n::integer, spent::float8, case
      when n > 1 and (spent > $4 or clock_timestamp() > statement_timestamp() + $5 * interval '1 ms') then 'unread'
      when ${HOLDS_TEXT} then 'found' else 'absent' end as verdict
    from (
      select *, sum(octet_length(data) + coalesce(pg_column_size(subjects), 0)) over (order by n rows unbounded preceding) as spent
      from unnest($1::bigint[]) with ordinality given(wanted, n)
      left join lateral (select id, subjects, erased_at, data from events where key = wanted limit 1) event on true
    ) counted
  ) judged
  where verdict <> 'absent' or n = cardinality($1) limit $6`;

interface Reading {
  n: number;
  spent: number;
  verdict: 'found' | 'absent' | 'unread';
}

/** Knows which events hold a text. It reads each once, however many deliveries it has. */
class EventReader {
  readonly holdsText = new Map<number, boolean>();
  readonly #db: Session;
  readonly #patterns: string[];
  readonly #deadline: number;
  #bytesLeft: number;

  constructor(db: Session, sought: string, { bytes, ms }: SearchBudget) {
    this.#db = db;
    this.#deadline = performance.now() + ms;
    this.#patterns = [textPattern(sought), jsonPattern(sought)];
    this.#bytesLeft = bytes;
  }

  get isSpent(): boolean {
    return this.#bytesLeft <= 0 || performance.now() >= this.#deadline;
  }

  /** Reads the entries' events in order, until `count` hold the text or the budget is spent. */
  async read(entries: Entry[], count: number): Promise<void> {
    const unknown = entries.filter(({ eventKey }) => eventKey !== null && !this.holdsText.has(eventKey));
    const keys = [...new Set(unknown.map(({ eventKey }) => eventKey as number))];
    if (keys.length === 0) return;
    const left = [this.#bytesLeft, this.#deadline - performance.now()];
    const rows = await this.#db.sql<Reading>(READ_EVENTS, [keys, ...this.#patterns, ...left, count]);
    let next = 0;
    for (const { n, verdict } of rows) {
      while (next < n - 1) this.holdsText.set(keys[next++] as number, false);
      if (verdict === 'unread') break;
      this.holdsText.set(keys[next++] as number, verdict === 'found');
    }
    this.#bytesLeft -= rows.at(-1)?.spent ?? 0;
  }
}

/** The first `count` rows of a list whose events hold the text, as far as one page's budget reaches. */
export async function findText<Row extends Entry>(
  db: Session,
  sought: string,
  count: number,
  openList: () => Promise<ReadOn<Row>>,
  budget = PAGE_BUDGET,
): Promise<Findings<Row>> {
  const reader = new EventReader(db, sought, budget);
  const readOn = await openList();
  const found: Row[] = [];
  let reached: Row | undefined;
  let rowsLeft = budget.rows;
  let step = FIRST_STEP_ROWS;
  do {
    const began = performance.now();
    const size = Math.min(step, rowsLeft);
    const entries = await readOn(reached, size);
    await reader.read(entries, count - found.length);
    for (const entry of entries) {
      const holdsText = entry.eventKey !== null && reader.holdsText.get(entry.eventKey);
      if (holdsText === undefined) return { found, reached };
      if (holdsText && found.push(entry) === count) return { found };
      reached = entry;
    }
    if (entries.length < size) return { found };
    rowsLeft -= size;
    if (performance.now() - began < QUICK_STEP_MS) step = Math.min(2 * step, MOST_STEP_ROWS);
  } while (rowsLeft > 0 && !reader.isSpent);
  return { found, reached };
}

/** Makes a page of what was looked for with one more than `limit`. */
export function toSearchPage<Row>(
  { found, reached }: Findings<Row>,
  limit: number,
  placeOf: (row: Row) => { position: unknown; time: number },
): Page<Row> {
  const data = found.slice(0, limit);
  const last = found.length > limit ? data.at(-1) : reached;
  if (!last) return { data, nextCursor: null };
  const { position, time } = placeOf(last);
  return { data, nextCursor: toCursor(position), searchedBackTo: new Date(time) };
}
