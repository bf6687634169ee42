import { Redis } from 'ioredis';

/**
 * Sends the commands of one tick in one write. A commit ends a hundred jobs at once, each with a command of its own.
 * ioredis's `enableAutoPipelining` does the same, but builds a pipeline, and holds commands back until the last is answered.
 */
export class GatheringRedis extends Redis {
  override sendCommand(...command: Parameters<Redis['sendCommand']>): unknown {
    const { stream } = this;
    if (stream && !stream.writableCorked) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    return super.sendCommand(...command);
  }
}
