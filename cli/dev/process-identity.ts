import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/**
 * Names a running process as "PID START", or gives undefined if there is none.
 * Process ids are reused, so a saved id alone may point at a stranger.
 */
export function identifyProcess(pid: number): string | undefined {
  const [state, startedAt] = process.platform === 'linux' ? readProc(pid) : askPs(pid);
  return state && !state.startsWith('Z') ? `${pid} ${startedAt}` : undefined;
}

/** The id of the process that `identity` names, if it still runs. */
export function findProcess(identity: string): number | undefined {
  const pid = Number.parseInt(identity, 10);
  return pid > 0 && identifyProcess(pid) === identity ? pid : undefined;
}

function readProc(pid: number): (string | undefined)[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // After the name come the state (field 3 in proc(5)) and later the start time (field 22).
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return [fields[0], fields[19]];
  } catch {
    return [];
  }
}

function askPs(pid: number): (string | undefined)[] {
  const { stdout } = spawnSync('/bin/ps', ['-o', 'state=', '-o', 'lstart=', '-p', String(pid)], {
    encoding: 'utf8',
    env: { LC_ALL: 'C', TZ: 'UTC' },
  });
  const [state, ...startedAt] = stdout.trim().split(/\s+/);
  return [state, startedAt.join('-')];
}
