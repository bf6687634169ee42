import { styleText } from 'node:util';

/** For lines that may quote a receiver, whose control characters must not reach the terminal. */
function plain(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

export function succeeded(text: string): void {
  console.log(`${styleText('green', '✓')} ${plain(text)}`);
}

export function failed(text: string): void {
  console.log(`${styleText('red', '✗')} ${plain(text)}`);
}

export function note(text: string): void {
  console.log(`${styleText('yellow', '!')} ${plain(text)}`);
}

export function heading(text: string): void {
  console.log(`\n${styleText('bold', text)}`);
}

export function quotation(lines: string[]): void {
  console.log(lines.map((line) => `  ${plain(line)}`).join('\n'));
}

export function command(line: string): void {
  console.log(`  ${styleText('cyan', line)}`);
}

export function table(rows: [label: string, value: string, remark?: string][]): void {
  const width = Math.max(...rows.map(([label]) => label.length));
  for (const [label, value, remark] of rows) {
    console.log(`  ${label.padEnd(width)}  ${value}${remark ? styleText('dim', `  (${remark})`) : ''}`);
  }
}
