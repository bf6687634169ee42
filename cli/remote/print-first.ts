import { type Command, Option } from 'commander';
import type { Pages } from '../../client/hookwright.ts';
import { toSecond } from '../../src/input/words.ts';
import { count } from './option-values.ts';
import type { Columns, Output } from './output.ts';
import { clearProgress, showProgress } from './progress.ts';

export interface Extent {
  limit: number;
  all?: boolean;
}

export function withExtent(command: Command): Command {
  return command
    .option('-n, --limit <count>', 'how many to show', count, 50)
    .option('--all', 'show them all');
}

/** Gives the action `search`, which is the API's `q`. */
export function searchOption(where = "the event's id, subjects or data"): Option {
  return new Option('-q, --search <text>', `only those with this text in ${where}, in any case`);
}

/** Prints the newest of a list, and says so if there are more, or none. */
export async function printFirst<Item>(
  output: Output,
  { limit, all }: Extent,
  list: (query: { limit: number }) => Pages<Item>,
  columns: Columns<Item>,
): Promise<void> {
  const most = all ? Infinity : limit;
  let seen = 0;
  const pages = list({ limit: Math.min(most + 1, 200) }).pages();
  try {
    for await (const { data, nextCursor, searchedBackTo } of pages) {
      clearProgress();
      await output.table(data.slice(0, most - seen), columns);
      seen += data.length;
      if (seen > most || (seen === most && nextCursor)) {
        // A search would have to read on, perhaps to the very end, to know.
        const more = seen === most && searchedBackTo ? 'To search further back' : 'For more';
        return output.remark(`These are the newest ${most}. ${more}, use --limit or --all.`);
      }
      if (searchedBackTo) showProgress(`Searched back to ${toSecond(searchedBackTo)}. Found: ${seen}.`);
    }
  } finally {
    clearProgress();
  }
  if (seen === 0 && !output.json) output.remark('There are none.');
}
