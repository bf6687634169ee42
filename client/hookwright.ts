import type { PublishEventInput, PublishEventResult, PublishEventsResult } from './api-types.ts';
import { Calls } from './calls.ts';
import { withId } from './event-ids.ts';
import type { RawJson } from './raw-json.ts';
import type { CallOptions } from './transport.ts';

export type * from './api-types.ts';
export { newEventId } from './event-ids.ts';
export { HookwrightError } from './hookwright-error.ts';
export type { Page, Pages } from './pages.ts';
export { RawJson } from './raw-json.ts';
export type { CallOptions, ClientOptions } from './transport.ts';

/** The client of the API, with a method for each call, named as in the OpenAPI document. */
export class Hookwright extends Calls {
  /** Publish an event. It gets an id first if it has none, so that trying again can't publish it twice. */
  override publishEvent(
    event: PublishEventInput | RawJson,
    options?: CallOptions,
  ): Promise<PublishEventResult> {
    return super.publishEvent(withId(event), options);
  }

  /** Publish up to 1,000 events, all or nothing. Each gets an id first if it has none. */
  override async publishEvents(
    batch: { events: readonly (PublishEventInput | RawJson)[] },
    options?: CallOptions,
  ): Promise<PublishEventsResult> {
    return super.publishEvents({ ...batch, events: batch.events.map(withId) }, options);
  }
}
