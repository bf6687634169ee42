/** One line on stderr that is drawn over, and only on a terminal. */
export function showProgress(text: string): void {
  if (!process.stderr.isTTY) return;
  process.stderr.write(`\r${text.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
}

export function clearProgress(): void {
  showProgress('');
}
