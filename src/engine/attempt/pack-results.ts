import type { AttemptResult } from './attempt-result.ts';

// A commit's results as record_results takes them. PostgreSQL pays for every member that it parses, so what is
// usual is left out.

/** An endpoint's successes in a row are counted as one, with their number. */
export function packOutcomes(all: AttemptResult[]): { delivered: string[]; results: string } {
  const results: object[] = [];
  const runs = new Map<number, { epoch: number; times: number }>();
  for (const result of all) {
    const { endpointKey, epoch, outcome } = result;
    const run = runs.get(endpointKey);
    if (outcome !== 'delivered' || result.probe || result.cause === 'ping') {
      runs.delete(endpointKey);
      results.push({ ...result, request: undefined, refused: undefined, excerpt: undefined });
    } else if (run?.epoch === epoch) run.times += 1;
    else {
      const first = { endpointKey, outcome, epoch, times: 1 };
      runs.set(endpointKey, first);
      results.push(first);
    }
  }
  const delivered = all.filter(({ outcome }) => outcome === 'delivered').map(({ deliveryId }) => deliveryId);
  return { delivered, results: JSON.stringify(results) };
}

/** Each template is passed once, and no body is parsed as JSON. */
export function packLog(all: AttemptResult[]): {
  entries: string;
  bodies: Buffer;
  templates: string;
  templateDigests: string[];
} {
  const templates = new Map<string, string>();
  const places = new Map<Buffer, number>();
  let bytes = 0;
  const entryOf = (result: AttemptResult, tokenRefused?: true): object => {
    const { template, checksum, transformed } = result.request ?? {};
    if (template) templates.set(template.digest, template.text);
    if (transformed && !places.has(transformed)) {
      places.set(transformed, bytes);
      bytes += transformed.length;
    }
    const { deliveryId, endpointKey, number, startedAt, durationMs, address, status, excerpt, isCut, cause } =
      result;
    return {
      deliveryId,
      endpointKey,
      number,
      probe: result.probe || undefined,
      startedAt,
      durationMs,
      address,
      status,
      excerpt,
      isCut,
      error: result.error ?? undefined,
      cause,
      tokenRefused,
      digest: template?.digest,
      checksum,
      bodyAt: transformed && places.get(transformed),
      bodyBytes: transformed?.length,
    };
  };
  const entries: object[] = [];
  for (const result of all) {
    if (result.refused) entries.push(entryOf(result.refused, true));
    if (result.outcome !== 'released') entries.push(entryOf(result));
  }
  return {
    entries: JSON.stringify(entries),
    bodies: Buffer.concat([...places.keys()]),
    templates: [...templates.values()].join('\n'),
    templateDigests: [...templates.keys()],
  };
}
