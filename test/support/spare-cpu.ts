// A run keeps every core busy, so its time is its CPU time. These trade latency and memory for less of that.
import { spawnSync } from 'node:child_process';

/** They leave the compile cache valid, which flags for V8's compilers would not. */
export const FEWER_COLLECTIONS = [
  // V8 starts with a small heap, and collects it again and again while the code loads.
  '--min-semi-space-size=16',
  '--no-memory-reducer',
  '--single-threaded-gc',
];

/**
 * On Linux, a process that a message wakes takes the core from its sender, and with it the caches. Under the batch
 * policy it waits its turn. All that this process starts from now on inherits that. Without `chrt`, nothing changes.
 */
export function scheduleAsBatch() {
  spawnSync('chrt', ['-b', '-p', '0', String(process.pid)]);
}
