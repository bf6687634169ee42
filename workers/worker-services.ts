import type { Queues } from '../queues/queues.ts';
import type { OpenServices } from '../src/services.ts';

export type WorkerServices = OpenServices<Queues>;
