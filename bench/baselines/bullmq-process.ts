import { Queue, type Worker } from 'bullmq';
import { leaveRoomForYoungObjects } from '../../cli/heap-growth.ts';
import { EagerWorker } from '../../queues/eager-worker.ts';
import { divideSlots } from '../../queues/fetchers.ts';
import { GatheringRedis } from '../../queues/gathering-redis.ts';
import { answerParent } from '../child.ts';
import type { Baseline, WorkerState } from './baseline.ts';
import { ceiling } from './ceiling.ts';
import { plain } from './plain.ts';
import { serveApi } from './serve-api.ts';

// The ceiling and plain, with every setting of BullMQ and ioredis that Hookwright gains by.

leaveRoomForYoungObjects();
const { BASELINE = '', ROLE, DATABASE_URL = '', REDIS_URL = '' } = process.env;
const connection = new GatheringRedis(REDIS_URL, { maxRetriesPerRequest: null });
// Redis goes only when the benchmark is over.
connection.on('close', () => process.exit());
const baseline: Baseline<object> =
  BASELINE === 'plain' ? await plain(DATABASE_URL, ROLE === 'api') : ceiling();
const queue = new Queue(BASELINE, {
  connection,
  defaultJobOptions: { attempts: 9, backoff: 10_000 },
  streams: { events: { maxLen: 100 } },
});

if (ROLE === 'api')
  serveApi(baseline, (jobs) => queue.addBulk(jobs.map((data) => ({ name: 'deliver', data }))));
else {
  let running = { concurrency: 0, workers: [] as Worker[] };
  const start = (concurrency: number): Worker =>
    new EagerWorker(BASELINE, (job) => baseline.send(job.data), {
      connection,
      concurrency,
      removeOnComplete: { count: 0 },
    });
  answerParent(async ({ concurrency, held }: WorkerState) => {
    if (concurrency !== running.concurrency) {
      await Promise.all(running.workers.map((worker) => worker.close()));
      running = { concurrency, workers: divideSlots(concurrency).map(start) };
      await Promise.all(running.workers.map((worker) => worker.waitUntilReady()));
    }
    await (held ? queue.pause() : queue.resume());
  });
}
