import { Logger, makeWorkerUtils, runTaskList, type Task, type WorkerPool } from 'graphile-worker';
import pg from 'pg';
import { leaveRoomForYoungObjects } from '../../cli/heap-growth.ts';
import { Batcher } from '../../src/db/batcher.ts';
import { answerParent } from '../child.ts';
import type { WorkerState } from './baseline.ts';
import { ceiling } from './ceiling.ts';
import { serveApi } from './serve-api.ts';
import { signedPost, type Webhook } from './signed-post.ts';

// A sender on Graphile Worker. Its jobs are the ceiling's, so it stores no event and reads no endpoint. Each attempt
// has a row in its log before its job completes.

interface Attempt {
  eventId: string;
  url: string;
  status: number;
  text: string;
}

const LOG = `create table attempts (
  id bigint generated always as identity primary key, event_id uuid not null, url text not null, status integer not null,
  response text not null, created_at timestamptz not null default now())`;
const INSERT = 'insert into attempts (event_id, url, status, response)';

leaveRoomForYoungObjects();
const { BASELINE, ROLE, DATABASE_URL } = process.env;
// PostgreSQL goes only when the benchmark is over.
const openPool = (max: number): pg.Pool =>
  new pg.Pool({ connectionString: DATABASE_URL, max, idleTimeoutMillis: 0 })
    .on('error', () => process.exit())
    .on('connect', (client) => client.on('error', () => process.exit()));
// Apart, so that fetching and completing jobs never wait behind the log. With 8 or 60 connections for that, it is no faster.
const [pgPool, logPool] = [openPool(5), openPool(20)];
const logger = new Logger(() => () => {});

function logOne({ eventId, url, status, text }: Attempt): Promise<unknown> {
  return logPool.query({
    name: 'one',
    text: `${INSERT} values ($1, $2, $3, $4)`,
    values: [eventId, url, status, text],
  });
}

const groupCommit = new Batcher<Attempt, undefined>({
  maxWeight: 1000,
  async flush(attempts) {
    await logPool.query({
      name: 'many',
      text: `${INSERT} select * from json_to_recordset($1) _("eventId" uuid, url text, status integer, text text)`,
      values: [JSON.stringify(attempts)],
    });
    return [];
  },
});

const deliver: Task = async (payload) => {
  const webhook = payload as Webhook;
  const attempt = { eventId: webhook.eventId, url: webhook.url, ...(await signedPost(webhook)) };
  await (BASELINE === 'graphile' ? logOne(attempt) : groupCommit.add(attempt));
  if (attempt.status >= 300) throw new Error(`The receiver answered ${attempt.status}`);
};

if (ROLE === 'api') {
  const utils = await makeWorkerUtils({ pgPool, logger });
  await utils.migrate();
  await pgPool.query(LOG);
  serveApi(ceiling(), (jobs) => utils.addJobs(jobs.map((payload) => ({ identifier: 'deliver', payload }))));
} else {
  let workers: WorkerPool | undefined;
  // It has no pause. Starting its workers on a warm pool takes a few milliseconds.
  answerParent(async ({ concurrency, held }: WorkerState) => {
    await workers?.gracefulShutdown();
    workers = undefined;
    if (held) return;
    const worker = {
      concurrentJobs: concurrency,
      localQueue: { size: Math.max(500, concurrency + 1) },
      completeJobBatchDelay: 50,
      failJobBatchDelay: 50,
    };
    workers = runTaskList({ logger, noHandleSignals: true, preset: { worker } }, { deliver }, pgPool);
  });
}
