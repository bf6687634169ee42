import { failed, heading, succeeded, table } from '../cli/dev/terminal.ts';
import type { Report } from './report.ts';

const duration = (seconds: number): string =>
  Number.isFinite(seconds) ? `${seconds.toFixed(1)} s` : 'never';

function row(name: string, ...cells: (string | number)[]): [string, string] {
  return [name, cells.map((cell) => String(cell).padStart(12)).join('')];
}

export function printReport({ passed, options, seconds, counts, faults, checks }: Report): void {
  heading('Faults');
  table([
    row('', 'at', 'lasted', 'in flight', 'resumed in'),
    ...faults.map(({ kind, target, at, lasted, inFlight, resumed }) =>
      row(`${kind} (${target})`, duration(at), duration(lasted), inFlight || '', duration(resumed)),
    ),
  ]);
  heading('Counts');
  table(
    Object.entries(counts).map(([name, count]) =>
      row(name.replace(/[A-Z]/g, ' $&').toLowerCase(), count.toLocaleString('en')),
    ),
  );
  heading('Checks');
  for (const { claim, violations, examples } of checks) {
    if (violations === 0) succeeded(claim);
    else failed(`${claim}: broken ${violations.toLocaleString('en')} times`);
    for (const example of examples) console.log(`    ${example}`);
  }
  const slowest = duration(Math.max(0, ...faults.map(({ resumed }) => resumed)));
  heading(
    `${passed ? 'PASSED' : 'FAILED'}: seed ${options.seed}, ${faults.length} faults, ${duration(seconds)}, slowest resumption ${slowest}`,
  );
}
