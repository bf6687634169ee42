import { constants } from 'node:os';
import { Command, InvalidArgumentError, Option } from 'commander';
import { printReport } from './print-report.ts';
import { runChaos } from './run-chaos.ts';
import { PARTS, type Part } from './topology.ts';

const EVENTS_PER_SECOND = 500;
const COULD_NOT_RUN = 2;

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

const { json, ...given } = new Command('npm run chaos --')
  .description('Breaks a private Hookwright on loopback while it delivers, and checks that nothing is lost.')
  .option('--seed <n>', 'chooses the events and the faults', wholeNumber(0, 2 ** 32), 1)
  .option('--events <n>', 'how many to publish', wholeNumber(1, 1_000_000), 50_000)
  .option(
    '--seconds <n>',
    'how long publishing takes (default: 1 for 500 events, at least 10)',
    wholeNumber(1, 3600),
  )
  .option('--faults <n>', 'how many (default: 1 for 4 seconds, at least 10)', wholeNumber(0, 1000))
  .addOption(
    new Option('--topology <parts...>', 'what to add to one PostgreSQL and one Redis')
      .choices(PARTS)
      .default([]),
  )
  .option('--end-oauth-leases', "after the last fault, don't wait out the long leases of OAuth attempts")
  .option('--json', 'print the report as JSON')
  .exitOverride(({ exitCode }) => process.exit(exitCode && COULD_NOT_RUN))
  .parse()
  .opts<{
    seed: number;
    topology: Part[];
    events: number;
    seconds?: number;
    faults?: number;
    endOauthLeases?: boolean;
    json?: boolean;
  }>();
if (given.topology.includes('sentinel') && given.topology.includes('cluster')) {
  console.error('--topology takes sentinel or cluster, and not both.');
  process.exit(COULD_NOT_RUN);
}
const seconds = given.seconds ?? Math.max(10, Math.ceil(given.events / EVENTS_PER_SECOND));
const options = { ...given, seconds, faults: given.faults ?? Math.max(10, Math.ceil(seconds / 4)) };

const stopping = new AbortController();
const stop = (message: string, code: number): void => stopping.abort({ message, code });
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.on(signal, () => stop(`Stopped by ${signal}.`, 128 + constants.signals[signal]));
}
const limit = 400 + 2 * Math.max(seconds, options.events / EVENTS_PER_SECOND) + 10 * options.faults;
setTimeout(
  () => stop(`FAILED: the run had not ended after ${Math.round(limit)} s.`, 1),
  limit * 1000,
).unref();

try {
  console.error(`Seed ${options.seed}: ${options.events} events and ${options.faults} faults`);
  const report = await runChaos(options, stopping.signal, console.error);
  if (json) console.log(JSON.stringify(report, null, 2));
  else printReport(report);
  process.exitCode = report.passed ? 0 : 1;
} catch (error) {
  console.error(stopping.signal.reason?.message ?? error);
  process.exitCode = stopping.signal.reason?.code ?? COULD_NOT_RUN;
}
