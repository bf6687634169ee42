/** One figure, measured several times. */
export interface Figure {
  name: string;
  unit: string;
  median: number;
  runs: number[];
}

export interface Finding {
  measure: string;
  figures: Figure[];
  /** What the figures come to, beside what they should. */
  checks: { result: string; target: string; met: boolean }[];
}

type Check = Finding['checks'][number];

export function figure(name: string, unit: string, runs: number[]): Figure {
  return { name, unit, median: runs.toSorted((a, b) => a - b)[Math.floor(runs.length / 2)] as number, runs };
}

export const rate = (name: string, runs: number[]): Figure => figure(name, '/s', runs);

export function atLeast(measured: Figure, times: number, base: Figure): Check {
  const ratio = measured.median / base.median;
  return { result: `${ratio.toFixed(2)} × ${base.name}`, target: `at least ${times} ×`, met: ratio >= times };
}

export function atMost(measured: Figure, times: number, base: Figure): Check {
  const ratio = measured.median / base.median;
  return { result: `${ratio.toFixed(2)} × ${base.name}`, target: `at most ${times} ×`, met: ratio <= times };
}

export function within(measured: Figure, ms: number, base: Figure): Check {
  const over = measured.median - base.median;
  return {
    result: `${over >= 0 ? '+' : ''}${over.toFixed(1)} ms on ${base.name}`,
    target: `within ${ms} ms`,
    met: over <= ms,
  };
}

export function under(measured: Figure, limit: number): Check {
  const { name, unit, median } = measured;
  return {
    result: `${name} ${round(median)} ${unit}`,
    target: `under ${limit} ${unit}`,
    met: median < limit,
  };
}

export function round(value: number): string {
  return value.toLocaleString('en', { maximumFractionDigits: value < 100 ? 1 : 0 });
}

/** A Markdown table row: each figure as its median, with the lowest and highest run. */
export function tableRow({ measure, figures, checks }: Finding): string {
  const shown = figures.map(({ name, unit, median, runs }) => {
    const spread = runs.length > 1 ? ` (${round(Math.min(...runs))}–${round(Math.max(...runs))})` : '';
    return `${name} ${round(median)} ${unit}${spread}`;
  });
  const verdicts = checks.map(
    ({ result, target, met }) => `${result} (${target}: ${met ? 'met' : '**missed**'})`,
  );
  return `| ${measure} | ${shown.join('; ')} | ${verdicts.join('; ')} |`;
}
