import type { Command } from 'commander';
import { count } from './option-values.ts';
import type { Columns, Output } from './output.ts';

export interface Extent {
  limit: number;
  all?: boolean;
}

export function withExtent(command: Command): Command {
  return command
    .option('-n, --limit <count>', 'how many to show', count, 50)
    .option('--all', 'show them all');
}

/** Prints the newest of a list, and says so if there are more, or none. */
export async function printFirst<Item>(
  output: Output,
  { limit, all }: Extent,
  list: (query: { limit: number }) => AsyncIterable<Item>,
  columns: Columns<Item>,
): Promise<void> {
  const most = all ? Infinity : limit;
  let seen = 0;
  async function* first(): AsyncGenerator<Item> {
    for await (const item of list({ limit: Math.min(most + 1, 200) })) {
      if (++seen > most) return;
      yield item;
    }
  }
  await output.table(first(), columns);
  if (seen > most) output.remark(`These are the newest ${most}. For more, use --limit or --all.`);
  if (seen === 0 && !output.json) output.remark('There are none.');
}
