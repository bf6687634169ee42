import { readFileSync, writeFileSync } from 'node:fs';
import type { Lab } from './lab.ts';

/** Linux reports CPU time in hundredths of a second, whatever its own tick. */
const TICK_MS = 10;

/** The fields of /proc/PID/stat after the name: the parent is at 1, and the four CPU times from 11. */
function statOf(pid: number): number[] {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  return stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .map(Number);
}

/** Its own time, and that of its children that have ended. */
function cpuMs(pid: number): number {
  try {
    return statOf(pid)
      .slice(11, 15)
      .reduce((sum, ticks) => sum + ticks * TICK_MS, 0);
  } catch {
    // It has just ended, and its parent now counts it.
    return 0;
  }
}

function statusMb(pid: number | undefined, field: string): number {
  return (
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024
  );
}

export function residentMb(pid: number | undefined): number {
  return statusMb(pid, 'VmRSS');
}

/** The most memory that has been resident since this was last asked. */
export function takePeakMb(pid: number | undefined): number {
  const peak = statusMb(pid, 'VmHWM');
  // This resets the kernel's own high-water mark.
  writeFileSync(`/proc/${pid}/clear_refs`, '5');
  return peak;
}

export async function redisInfo({ redis }: Lab, field: string): Promise<number> {
  return Number(new RegExp(`^${field}:(.*)`, 'm').exec(await redis.info())?.[1]);
}

export type Usage = Record<'api' | 'worker' | 'PostgreSQL' | 'Redis', number>;

async function cpuSoFar(lab: Lab): Promise<Usage> {
  const { server, workers, db } = lab.product;
  const backends = await db.sql<{ pid: number; own: boolean }>(
    'select pid, pid = pg_backend_pid() as own from pg_stat_activity',
  );
  const postmaster = statOf(backends.find(({ own }) => own)?.pid ?? 0)[1];
  const total = (pids: (number | undefined)[]): number =>
    pids.reduce((sum: number, pid) => sum + cpuMs(pid ?? 0), 0);
  return {
    api: total([server?.pid]),
    worker: total(workers.map(({ pid }) => pid)),
    PostgreSQL: total([postmaster, ...backends.map(({ pid }) => pid)]),
    Redis: total([await redisInfo(lab, 'process_id')]),
  };
}

/** The milliseconds of CPU that each part of the product spends while `work` runs. */
export async function cpuDuring(lab: Lab, work: () => Promise<unknown>): Promise<Usage> {
  const before = await cpuSoFar(lab);
  await work();
  const after = await cpuSoFar(lab);
  const parts = Object.keys(after) as (keyof Usage)[];
  return Object.fromEntries(parts.map((part) => [part, after[part] - before[part]])) as Usage;
}

/** Starts a watch on the machine. It gives the percentage of the CPU that a virtual machine's host has withheld since. */
export function watchStolenCpu(): () => number {
  // After the name come the ticks of each kind, of which the eighth is stolen.
  const read = (): number[] => readFileSync('/proc/stat', 'utf8').split(/\s+/, 9).slice(1).map(Number);
  const before = read();
  return () => {
    const ticks = read().map((count, kind) => count - (before[kind] as number));
    return (100 * (ticks[7] as number)) / ticks.reduce((sum, count) => sum + count);
  };
}
