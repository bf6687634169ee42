const WIDTH = 30;

/** One line on stderr that is drawn over, and only on a terminal. `share` is unknown for a pipe. */
export function showProgress(share: number | undefined, text: string): void {
  if (!process.stderr.isTTY) return;
  const filled = Math.round((share ?? 0) * WIDTH);
  const bar =
    share === undefined ? '' : `${'█'.repeat(filled).padEnd(WIDTH, '░')} ${Math.floor(share * 100)}%  `;
  process.stderr.write(`\r${`${bar}${text}`.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
}

export function clearProgress(): void {
  if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
}
