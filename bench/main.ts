import { writeFileSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { drawChart } from './chart.ts';
import { type Figure, type Finding, figure, tableRow, under } from './findings.ts';
import { type Lab, POSTGRES_SETTINGS, startLab } from './lab.ts';
import { cost } from './measures/cost.ts';
import { draining } from './measures/draining.ts';
import { endpoints } from './measures/endpoints.ts';
import { fairness } from './measures/fairness.ts';
import { importing } from './measures/import.ts';
import { neighbours } from './measures/neighbours.ts';
import { outbox } from './measures/outbox.ts';
import { parked } from './measures/parked.ts';
import { payloads } from './measures/payloads.ts';
import { pooler } from './measures/pooler.ts';
import { publishing } from './measures/publishing.ts';
import { purge } from './measures/purge.ts';
import { recovery } from './measures/recovery.ts';
import { scaling } from './measures/scaling.ts';
import { snapshot } from './measures/snapshot.ts';
import { sources } from './measures/sources.ts';
import { stored } from './measures/stored.ts';
import { watchStolenCpu } from './usage.ts';

const USUAL = {
  cost,
  draining,
  publishing,
  fairness,
  payloads,
  scaling,
  outbox,
  sources,
  pooler,
  neighbours,
  importing,
};
// In this order, the first starts on an empty database and the second removes the history that it leaves.
const LARGE = { stored, purge, endpoints, recovery, parked, snapshot };
const MEASURES: Record<string, (lab: Lab) => AsyncGenerator<Finding>> = { ...USUAL, ...LARGE };

const options = new Command('npm run bench --')
  .description(
    'Measures Hookwright beside other senders, on private servers. Run it on an idle Linux machine.',
  )
  .option('--large', 'measure the rows with a million deliveries in place of the usual ones')
  .addOption(new Option('--only <names...>', 'measure just these').choices(Object.keys(MEASURES)))
  .addOption(
    new Option('--runs <count>', 'how often to measure each figure').choices(['1', '3', '5']).default('3'),
  )
  .addOption(
    new Option('--size <deliveries>', 'try the large rows at a smaller size')
      .choices(['20000', '100000', '1000000'])
      .default('1000000'),
  )
  .option('--chart <file>', 'also draw the throughput and fairness rows, as SVG')
  .option('--json', 'print the findings as JSON')
  .parse()
  .opts<{ large?: true; only?: string[]; runs: string; size: string; chart?: string; json?: true }>();

async function describe({ product, redis }: Lab): Promise<Record<string, unknown>> {
  const [postgres] = await product.db.sql<Record<string, string>>(
    `select split_part(current_setting('server_version'), ' ', 1) as version, current_setting('fsync') as fsync,
       current_setting('synchronous_commit') as synchronous_commit`,
  );
  return {
    machine: `${cpus().length} ${process.arch} cores, ${Math.round(totalmem() / 2 ** 30)} GiB`,
    node: process.versions.node,
    postgres: { ...postgres, ...POSTGRES_SETTINGS },
    redis: /redis_version:(\S+)/.exec(await redis.info('server'))?.[1],
    runs: Number(options.runs),
  };
}

const lab = await startLab(Number(options.runs), Number(options.size));
// With --json, the table still shows the progress, on stderr.
const print = options.json ? console.error : console.log;
try {
  const settings = await describe(lab);
  print(`${JSON.stringify(settings)}\n\n| measure | median (lowest–highest) | result |\n| --- | --- | --- |`);
  const findings: Finding[] = [];
  const stolenPercent: Record<string, number> = {};
  const peaks: Figure[] = [];
  const report = (finding: Finding): void => {
    findings.push(finding);
    print(tableRow(finding));
  };
  for (const name of options.only ?? Object.keys(options.large ? LARGE : USUAL)) {
    const stolen = watchStolenCpu();
    for await (const finding of MEASURES[name]?.(lab) ?? []) report(finding);
    stolenPercent[name] = Number(stolen().toFixed(1));
    lab.product.takeWorkerPeakMb();
    peaks.push(figure(name, 'MB', [Math.max(...lab.product.workerPeaks.splice(0))]));
  }
  const highest = peaks.reduce((a, b) => (b.median > a.median ? b : a));
  report({
    measure: "a worker's peak memory in each measure",
    figures: peaks,
    checks: [under(highest, 512)],
  });
  const seconds = Math.round(process.uptime());
  print(
    `\nIt took ${seconds} s. The host withheld this percentage of the CPU: ${JSON.stringify(stolenPercent)}`,
  );
  if (options.json) console.log(JSON.stringify({ settings, seconds, stolenPercent, findings }, null, 2));
  // npm runs scripts at the top of the checkout, but a file argument means where the user stood.
  if (options.chart) writeFileSync(resolve(process.env.INIT_CWD ?? '', options.chart), drawChart(findings));
} catch (error) {
  console.error(error);
  process.exitCode = 1;
}
await lab.stop();
process.exit();
