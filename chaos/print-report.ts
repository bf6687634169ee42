import { failed, heading, succeeded, table } from '../cli/dev/terminal.ts';
import type { Report } from './report.ts';

const duration = (seconds: number): string =>
  Number.isFinite(seconds) ? `${seconds.toFixed(1)} s` : 'never';

const inWords = (name: string): string => name.replace(/[A-Z]/g, ' $&').toLowerCase();

function row(name: string, ...cells: (string | number)[]): [string, string] {
  return [name, cells.map((cell) => String(cell).padStart(12)).join('')];
}

export function printReport({ passed, options, seconds, counts, kinds, faults, checks }: Report): void {
  heading('Faults');
  table([
    row('', 'at', 'lasted', 'in flight', 'resumed in', 'with OAuth'),
    ...faults.map(({ kind, target, at, lasted, inFlight, resumed, resumedWithOAuth }) =>
      row(
        `${kind} (${target})`,
        duration(at),
        duration(lasted),
        inFlight || '',
        duration(resumed),
        duration(resumedWithOAuth),
      ),
    ),
  ]);
  heading('Counts');
  table(Object.entries(counts).map(([name, count]) => row(inWords(name), count.toLocaleString('en'))));
  heading('By kind of endpoint');
  const columns = Object.values(kinds).map((traffic) => Object.values(traffic));
  table([
    row('', ...Object.keys(kinds)),
    ...Object.keys(kinds.plain ?? {}).map((name, place) =>
      row(inWords(name), ...columns.map((column) => Number(column[place]).toLocaleString('en'))),
    ),
  ]);
  heading('Checks');
  for (const { claim, violations, examples } of checks) {
    if (violations === 0) succeeded(claim);
    else failed(`${claim}: broken ${violations.toLocaleString('en')} times`);
    for (const example of examples) console.log(`    ${example}`);
  }
  const slowest = (name: 'resumed' | 'resumedWithOAuth'): string =>
    duration(Math.max(0, ...faults.map((fault) => fault[name])));
  heading(
    `${passed ? 'PASSED' : 'FAILED'}: seed ${options.seed}, ${faults.length} faults, ${duration(seconds)}, slowest resumption ${slowest('resumed')}, or ${slowest('resumedWithOAuth')} with OAuth`,
  );
}
