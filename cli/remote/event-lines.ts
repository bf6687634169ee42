import { RawJson } from '../../client/hookwright.ts';

const LINE_FEED = 0x0a;
/** An event's limit, and room for the spaces around it. */
const MAX_LINE_BYTES = 2 ** 20 + 1024;

export type EventLine = { number: number; event: RawJson };
export type BadLine = { number: number; fault: string };

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** The events in each chunk of a JSON Lines stream. It ends with the first line that can't be one. */
export async function* readEventLines(
  chunks: AsyncIterable<Buffer>,
  fromLine: number,
): AsyncGenerator<{ lines: EventLine[]; bad?: BadLine }> {
  let number = 1;
  let rest = Buffer.alloc(0);
  for await (const chunk of endedByLineFeed(chunks)) {
    rest = Buffer.concat([rest, chunk]);
    const lines: EventLine[] = [];
    for (let end = rest.indexOf(LINE_FEED); end !== -1; end = rest.indexOf(LINE_FEED), number++) {
      const read = number < fromLine ? undefined : readLine(rest.subarray(0, end));
      if (typeof read === 'string') return yield { lines, bad: { number, fault: read } };
      if (read) lines.push({ number, event: read });
      rest = rest.subarray(end + 1);
    }
    if (number < fromLine) rest = Buffer.alloc(0);
    if (rest.length > MAX_LINE_BYTES)
      return yield { lines, bad: { number, fault: readLine(rest) as string } };
    yield { lines };
  }
}

async function* endedByLineFeed(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  yield* chunks;
  yield Buffer.of(LINE_FEED);
}

/** An event, nothing for a blank line, or what is wrong. */
function readLine(bytes: Buffer): RawJson | string | undefined {
  if (bytes.length > MAX_LINE_BYTES)
    return 'It is too long: each event has a line of its own, of at most 1 MiB.';
  try {
    const text = utf8.decode(bytes).trim();
    if (text && !text.startsWith('{')) return 'It is not a JSON object. Each line must be one whole event.';
    return text ? new RawJson(text) : undefined;
  } catch (error) {
    if (!(error instanceof SyntaxError)) return 'It is not UTF-8. Save the file as UTF-8.';
    return `It is not JSON: ${error.message.replace(/ \(line \d+ column \d+\)$/, '')}. Each line must be one whole event.`;
  }
}
