import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import type { Queues } from './queues.ts';

type ServerAdapter = Parameters<typeof createBullBoard>[0]['serverAdapter'];

/** Its buttons can lose nothing: a job only says when to work, and the sweeper replaces one that is gone. */
export function attachBoard(queues: Queues, serverAdapter: ServerAdapter): void {
  createBullBoard({
    queues: queues.all.map((queue) => new BullMQAdapter(queue)),
    serverAdapter,
    options: { uiConfig: { boardTitle: 'Hookwright' } },
  });
}
