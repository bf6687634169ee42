import { type Figure, type Finding, round } from './findings.ts';

interface Bar {
  label: string;
  value: number;
  ours: boolean;
}

interface Group {
  title: string;
  bars: Bar[];
}

/** Each finding is known by some words of its measure. */
const THROUGHPUT = [
  ['draining a backlog', 'Draining a backlog'],
  ['in batches of 100', 'End to end, in batches of 100'],
  ['one event a request', 'End to end, one event a request'],
] as const;
const DISTURBANCES = [
  ['endpoints hang', 'While 200 other endpoints hang'],
  ['pours', 'While 100,000 events pour into a slow endpoint'],
  ['bursts', 'While 20,000 events burst to fast endpoints'],
] as const;
const LABELS: Record<string, string> = {
  'Graphile Worker, grouped log': 'its grouped log',
  p99: 'Hookwright',
  'ceiling p99': 'ceiling',
};

const PANEL_WIDTH = 400;
const LABEL_WIDTH = 112;
const LONGEST_BAR = 215;
const ROW = 20;

// An image can't tell GitHub's theme from the system's, so it brings its own background.
const STYLE = `
  text { font: 12px -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif; fill: #1f2328 }
  .heading { font-size: 14px; font-weight: 600 } .title { font-weight: 600 } .label { fill: #59636e }
  .page { fill: #fff } .ours { fill: #0969da } .other { fill: #afb8c1 }
  @media (prefers-color-scheme: dark) {
    text { fill: #f0f6fc } .label { fill: #9198a1 } .page { fill: #0d1117 } .ours { fill: #4493f8 } .other { fill: #59636e }
  }`;

function groupsOf(
  findings: Finding[],
  wanted: readonly (readonly [string, string])[],
  shown: (figure: Figure) => boolean,
): Group[] {
  return wanted.flatMap(([words, title]) => {
    const figures = findings.find(({ measure }) => measure.includes(words))?.figures.filter(shown) ?? [];
    const bars = figures.map(({ name, median }) => {
      const label = LABELS[name] ?? name;
      return { label, value: median, ours: label === 'Hookwright' };
    });
    return bars.length > 0 ? { title, bars } : [];
  });
}

/** All its bars share one scale, from zero. */
function drawPanel(heading: string, groups: Group[], left: number): { parts: string[]; bottom: number } {
  const most = Math.max(...groups.flatMap(({ bars }) => bars.map(({ value }) => value)));
  let y = 28;
  const text = (x: number, kind: string, words: string): string =>
    `<text x="${x}" y="${y}" class="${kind}">${words}</text>`;
  const parts = [text(left, 'heading', heading)];
  for (const { title, bars } of groups) {
    y += ROW + 10;
    parts.push(text(left, 'title', title));
    for (const { label, value, ours } of bars) {
      y += ROW;
      const [x, width] = [left + LABEL_WIDTH, Math.max(2, Math.round((LONGEST_BAR * value) / most))];
      parts.push(
        text(left, 'label', label),
        `<rect x="${x}" y="${y - 11}" width="${width}" height="14" rx="2" class="${ours ? 'ours' : 'other'}"/>`,
        text(x + width + 6, 'value', round(value)),
      );
    }
  }
  return { parts, bottom: y };
}

/** The chart of docs/performance.md, as SVG. */
export function drawChart(findings: Finding[]): string {
  const rates = groupsOf(findings, THROUGHPUT, () => true);
  const latencies = groupsOf(findings, [['quiet:', 'Quiet'], ...DISTURBANCES], ({ name }) =>
    name.endsWith('p99'),
  );
  if (rates.length === 0 || latencies.length === 0)
    throw new Error('The chart needs the draining, publishing and fairness rows.');
  const panels = [
    drawPanel('Deliveries a second (higher is better)', rates, 16),
    drawPanel('Publish to arrival, p99 in ms (lower is better)', latencies, 16 + PANEL_WIDTH),
  ];
  const [width, height] = [2 * PANEL_WIDTH, Math.max(...panels.map(({ bottom }) => bottom)) + ROW];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">`,
    '<title>Throughput beside other senders, and latency while other tenants misbehave</title>',
    `<style>${STYLE}\n</style>`,
    '<rect width="100%" height="100%" rx="6" class="page"/>',
    ...panels.flatMap(({ parts }) => parts),
    '</svg>\n',
  ].join('\n');
}
