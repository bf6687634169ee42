import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { RawJson } from '../../client/hookwright.ts';
import { CommandError } from './command-error.ts';

/** The argument itself, or the text of `@FILE`, or for `-` of the standard input. */
export async function readTextArgument(argument: string): Promise<string> {
  if (argument !== '-' && !argument.startsWith('@')) return argument;
  const [name, reading] =
    argument === '-'
      ? ['The input', buffer(process.stdin)]
      : [argument.slice(1), readFile(argument.slice(1))];
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(await reading);
  } catch (error) {
    throw new CommandError(`${name} can't be read: ${(error as Error).message}.`);
  }
}

export async function readJsonArgument(name: string, argument: string): Promise<RawJson> {
  const text = await readTextArgument(argument);
  try {
    return new RawJson(text);
  } catch (error) {
    throw new CommandError(`${name} is not JSON: ${(error as Error).message}. For a file, write @FILE.`);
  }
}
