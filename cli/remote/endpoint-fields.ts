import type { Command } from 'commander';
import type { UpdateEndpointInput } from '../../client/hookwright.ts';
import { amount, count, header, list } from './option-values.ts';

export type EndpointOptions = Omit<UpdateEndpointInput, 'filter' | 'transform'> & {
  events?: string[];
  header?: UpdateEndpointInput['headers'];
  filter?: string;
  transform?: string;
  source?: string;
};

/** The options that creating and changing an endpoint share. */
export function withEndpointFields(command: Command): Command {
  return command
    .option('-e, --events <types>', 'the event types that it gets', list)
    .option('--description <text>', 'what it is for')
    .option('-H, --header <header>', "'Name: value', sent with every attempt; may be repeated", header)
    .option('--retry-schedule <seconds>', 'the gaps between attempts, like 10,60,300', (text) =>
      list(text).map(amount),
    )
    .option('--max-concurrency <count>', 'the most attempts in flight', count)
    .option('--rate-limit <number>', 'the most attempts in a second', amount)
    .option('--ordered', 'send events with the same ordering key one at a time')
    .option('--no-ordered', 'send in any order')
    .option('--auto-resume', 'probe it if failures switch it off')
    .option('--no-auto-resume', 'leave it off if failures switch it off')
    .option('--filter <json>', 'a condition that events must match: JSON, @FILE, or null for none')
    .option('--ignore-changes-to <fields>', 'skip events that change only these fields', list)
    .option('--transform <source>', "a function that rewrites the body: JavaScript, @FILE, or '' for none");
}

export async function endpointFields(options: EndpointOptions): Promise<UpdateEndpointInput> {
  const { readJsonArgument, readTextArgument } = await import('./json-argument.ts');
  const { events, header, filter, transform, source, ...others } = options;
  return {
    ...others,
    eventTypes: events,
    headers: header,
    sourceId: source,
    filter: filter === undefined ? undefined : await readJsonArgument('--filter', filter),
    transform: transform === undefined ? undefined : (await readTextArgument(transform)) || null,
  };
}
