import { CommandError } from './command-error.ts';
import { harmless } from './harmless-text.ts';

/** Asks before something that can't be undone. A script can't be asked, and must say --yes. */
export async function confirm(question: string, yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY) throw new CommandError("This can't be undone. Add --yes to go ahead.");
  const { createInterface } = await import('node:readline/promises');
  const terminal = createInterface(process.stdin, process.stderr);
  const answer = await terminal.question(`${harmless(question)} [y/N] `).catch(() => '');
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new CommandError('Nothing was changed.');
}
