import type { EndpointSpec } from '../contender.ts';

export interface PublishedEvent {
  type: string;
  data: object;
}

/** What a baseline does with an event, apart from queueing it. `Data` is a job's. */
export interface Baseline<Data> {
  addEndpoint(tenant: string, spec: EndpointSpec, secret: string): Promise<void>;
  /** Returns the events' ids, and the jobs to add. */
  publish(tenant: string, events: PublishedEvent[]): Promise<{ ids: string[]; jobs: Data[] }>;
  send(job: Data): Promise<void>;
}

export interface WorkerState {
  concurrency: number;
  held: boolean;
}
