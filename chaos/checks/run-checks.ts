import type { Evidence } from '../ledger.ts';
import {
  findBadlySigned,
  findLost,
  findMisdirected,
  findUnexplainedDuplicates,
  findWronglyCharged,
} from './arrival-checks.ts';
import { findMislogged } from './log-checks.ts';
import { findOverlapping, findOvertaking } from './order-checks.ts';
import { findSlowResumption } from './resumption.ts';

type Find = (evidence: Evidence) => string[];

const CHECKS: [name: string, claim: string, find: Find][] = [
  ['lost', 'Every acknowledged event arrived, or was refused to the end and shows as abandoned', findLost],
  [
    'signed',
    'Every request was as published or transformed, with a fresh signature and its own credentials',
    findBadlySigned,
  ],
  [
    'logged',
    'Every request in the log is one that its receiver got, and only a fault kept any out',
    findMislogged,
  ],
  ['misdirected', 'Nothing reached another tenant, or an endpoint that did not subscribe', findMisdirected],
  [
    'unfinished',
    'Nothing was left delivering or waiting',
    ({ unfinished }) => unfinished.map((left) => `${left.pair} is ${left.state}`),
  ],
  ['charged', 'No endpoint was charged a failure that was ours', findWronglyCharged],
  [
    'duplicates',
    'Every duplicate was a replay, or an attempt in flight at a fault',
    findUnexplainedDuplicates,
  ],
  ['overtaking', 'No event first arrived before the earlier ones of its key were finished', findOvertaking],
  ['overlapping', 'No two of one key were in flight together, except across a fault', findOverlapping],
  [
    'resumed',
    'Delivery moved again within 60 s of the end of each fault, or 99 s with OAuth',
    findSlowResumption,
  ],
  [
    'ready',
    'No process called itself ready while a fault stopped it',
    ({ faults }) =>
      faults.flatMap(({ kind, falselyReady = [] }) => falselyReady.map((name) => `${name}, at ${kind}`)),
  ],
  [
    'processes',
    'No process crashed or logged an error, and all are ready again, with every worker taking jobs',
    ({ complaints }) => complaints,
  ],
];

export interface CheckResult {
  name: string;
  claim: string;
  violations: number;
  examples: string[];
}

export function runChecks(evidence: Evidence): CheckResult[] {
  return CHECKS.map(([name, claim, find]) => {
    const found = find(evidence);
    return { name, claim, violations: found.length, examples: found.slice(0, 5) };
  });
}
