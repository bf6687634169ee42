import { z } from 'zod';
import { type Consumer, consume } from '../queues/consume.ts';
import { purge } from '../src/retention/purge.ts';
import type { WorkerServices } from './worker-services.ts';

export function startRetention(
  { queues, log, db, settings }: WorkerServices,
  stopping: AbortSignal,
): Consumer {
  return consume(queues, log, {
    queue: queues.retention,
    concurrency: 1,
    data: z.unknown(),
    async handle() {
      const purged = await purge(db, settings.RETENTION, stopping);
      if (purged.events > 0) log.info(purged, 'retention removed expired events');
    },
  });
}
