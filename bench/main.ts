import { cpus, totalmem } from 'node:os';
import { Command, Option } from 'commander';
import { type Finding, tableRow } from './findings.ts';
import { type Lab, POSTGRES_SETTINGS, startLab } from './lab.ts';
import { cost } from './measures/cost.ts';
import { fairness } from './measures/fairness.ts';
import { scaling } from './measures/scaling.ts';
import { throughput } from './measures/throughput.ts';

const USUAL = { cost, throughput, fairness, scaling };
const LARGE = {};
const MEASURES: Record<string, (lab: Lab) => AsyncGenerator<Finding>> = { ...USUAL, ...LARGE };

const options = new Command('npm run bench --')
  .description(
    'Measures Hookwright beside two baselines, on private servers. Run it on an idle Linux machine.',
  )
  .option('--large', 'measure the rows with a million deliveries in place of the usual ones')
  .addOption(new Option('--only <names...>', 'measure just these').choices(Object.keys(MEASURES)))
  .addOption(
    new Option('--runs <count>', 'how often to measure each figure').choices(['1', '3', '5']).default('3'),
  )
  .option('--json', 'print the findings as JSON')
  .parse()
  .opts<{ large?: true; only?: string[]; runs: string; json?: true }>();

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

const lab = await startLab(Number(options.runs));
// With --json, the table still shows the progress, on stderr.
const print = options.json ? console.error : console.log;
try {
  const settings = await describe(lab);
  print(`${JSON.stringify(settings)}\n\n| measure | median (lowest–highest) | result |\n| --- | --- | --- |`);
  const findings: Finding[] = [];
  for (const name of options.only ?? Object.keys(options.large ? LARGE : USUAL)) {
    for await (const finding of MEASURES[name]?.(lab) ?? []) {
      findings.push(finding);
      print(tableRow(finding));
    }
  }
  const seconds = Math.round(process.uptime());
  console.log(
    options.json ? JSON.stringify({ settings, seconds, findings }, null, 2) : `\nIt took ${seconds} s.`,
  );
} catch (error) {
  console.error(error);
  process.exitCode = 1;
}
await lab.stop();
process.exit();
