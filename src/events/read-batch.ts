import { setImmediate as nextTurn } from 'node:timers/promises';
import { z } from 'zod';
import { Refusal } from '../errors/refusal.ts';
import { parseInput } from '../input/parse-input.ts';
import { endOfString, membersOf } from '../json/cut-json.ts';
import { findSyntaxFault, malformedJson } from '../json/syntax-error.ts';
import { checkEventDepth, checkEventSize } from './accept-event.ts';
import { type EventInput, eventInput, MAX_BATCH_EVENTS, MAX_EVENT_BYTES } from './event-input.ts';

const frameInput = z.strictObject({ events: z.array(z.looseObject({})) });

/** How long a batch has the event loop before other requests get their turn. */
const TURN_MS = 10;
const CHARACTERS_BETWEEN_PAUSES = 256 * 1024;

interface Span {
  start: number;
  end: number;
  depth: number;
}

/**
 * Gives a batch's events one at a time. Parsed whole, 10 MiB of `{},{},…` would take over 200 MB, so each
 * event is parsed alone once its size is known, and the frame around them is parsed without them. What the
 * caller does with one event counts towards the pause before the next.
 */
export async function readBatch(
  text: string,
): Promise<(() => Promise<{ input: EventInput; text: string }>)[]> {
  let turnEndsAt = performance.now() + TURN_MS;
  const pause = async (): Promise<void> => {
    if (performance.now() < turnEndsAt) return;
    await nextTurn();
    turnEndsAt = performance.now() + TURN_MS;
  };
  const spans = await findEvents(text, pause);
  let frame = '';
  let at = 0;
  for (const { start, end } of spans) {
    frame += text.slice(at, start) + (text[start] === '{' ? '{}' : '[]');
    at = end;
  }
  frame += text.slice(at);
  const placeInText = (position: number): number =>
    spans.reduce((place, { start, end }) => (start < place ? place + end - start - 2 : place), position);
  parseInput(frameInput, parsePart(frame, text, placeInText));
  // Refuses `events` given twice.
  membersOf(frame);

  return spans.map(({ start, end, depth }) => async () => {
    await pause();
    const event = text.slice(start, end);
    checkEventSize(event);
    checkEventDepth(depth);
    const value = parsePart(event, text, (position) => start + position);
    await pause();
    return { input: parseInput(eventInput, value), text: event };
  });
}

/** The objects and lists two levels down, in any text. One that is never closed runs to the end. */
async function findEvents(text: string, pause: () => Promise<void>): Promise<Span[]> {
  const spans: Span[] = [];
  let depth = 0;
  let commas = 0;
  let pauseAt = 0;
  for (let at = 0; at < text.length; at++) {
    if (at >= pauseAt) {
      pauseAt = at + CHARACTERS_BETWEEN_PAUSES;
      await pause();
    }
    const character = text[at];
    if (character === '"') at = endOfString(text, at) - 1;
    else if (character === '{' || character === '[') {
      if (++depth === 3) spans.push({ start: at, end: text.length, depth: 0 });
      const span = spans.at(-1);
      if (span) span.depth = Math.max(span.depth, depth - 2);
    } else if (character === '}' || character === ']') {
      if (depth-- === 3) (spans.at(-1) as Span).end = at + 1;
    } else if (character === ',' && depth < 3) commas++;
    // The slack leaves a stray field or comma beside a full batch to be named for what it is.
    if (spans.length > MAX_BATCH_EVENTS || commas > 2 * MAX_BATCH_EVENTS) {
      throw new Refusal('too_large', 'A batch may hold at most 1,000 events.', { field: 'events' });
    }
  }
  return spans;
}

function parsePart(part: string, whole: string, placeInWhole: (position: number) => number): unknown {
  try {
    return JSON.parse(part);
  } catch {
    // Only a padded frame is longer than an event, and searching all of it could take 300 MB.
    const searched = part.slice(0, MAX_EVENT_BYTES);
    const fault = findSyntaxFault(searched);
    if (searched.length < part.length && fault.readTo >= searched.length) {
      const message =
        'The JSON is not valid, and has over 1 MiB outside its events. Look for the fault there.';
      throw new Refusal('malformed_json', message);
    }
    throw malformedJson(whole, { ...fault, position: placeInWhole(fault.position) });
  }
}
