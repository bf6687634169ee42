import type { PoolClient } from 'pg';
import type { z } from 'zod';
import { Refusal } from '../src/errors/refusal.ts';
import {
  rebuildRequest,
  type requestView,
  STORED_REQUEST,
  type StoredRequest,
} from '../src/log/read-request.ts';
import { kindsOf, type LoggedAttempt, pairOf } from './ledger.ts';
import { digestOf } from './request-digest.ts';
import { type ApiClient, ApiError } from './rig/api-client.ts';
import { Random } from './rig/random.ts';
import type { Run } from './run.ts';
import { hasSecret } from './secrets.ts';

const PAGE_SIZE = 1000;
/** Of each kind of endpoint, so many attempts are also read through the API: one for 20 events, up to this. */
const MOST_SAMPLED = 2000;
const ASKED_AT_ONCE = 8;

interface Row extends StoredRequest {
  key: string;
  endpointId: string;
  status: number | null;
  connected: boolean;
  answer: string | null;
}

// An attempt that has an answer made a request, whatever it says.
const ATTEMPTS = `
  select ${STORED_REQUEST}, a.key, p.id as "endpointId", a.response_status as status,
    a.address is not null as connected, concat(a.response_body, a.error) as answer
  from attempts a
    left join deliveries d on d.id = a.delivery_id
    left join events e on e.key = d.event_key
    left join endpoints p on p.key = a.endpoint_key
  where a.made_request is not false or a.response_status is not null`;

interface Sampled {
  entry: LoggedAttempt;
  api: ApiClient;
  path: string;
}

async function* pagesOf(client: PoolClient): AsyncGenerator<Row[]> {
  await client.query(
    `begin; set local cursor_tuple_fraction = 1; set local jit = off; declare log cursor for ${ATTEMPTS}`,
  );
  for (;;) {
    const { rows } = await client.query<Row>(`fetch ${PAGE_SIZE} from log`);
    if (rows.length === 0) return;
    yield rows;
  }
}

function entryOf(row: Row): LoggedAttempt {
  const { status, connected } = row;
  const pair = pairOf(row.id, row.endpointId);
  try {
    const { url, headers, body } = rebuildRequest(row);
    const showsSecret = [row.answer, url, body, ...Object.values(headers)].some(hasSecret);
    return { pair, status, connected, digest: digestOf(url, Object.entries(headers), body), showsSecret };
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof TypeError)) throw error;
    return { pair, status, connected, digest: error.message, showsSecret: hasSecret(row.answer) };
  }
}

async function ask({ api, path }: Sampled): Promise<number | string> {
  try {
    const { url, headers, body, bodyBase64 = '' } = await api.call<z.output<typeof requestView>>('GET', path);
    return digestOf(
      url,
      Object.entries(headers),
      body === null ? Buffer.from(bodyBase64, 'base64') : Buffer.from(body),
    );
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return error.message;
  }
}

/** Every attempt's request, put together by the code that answers the API's call. A sample goes through that call too. */
export async function readLog({ stage, tenants, options, signal }: Run): Promise<LoggedAttempt[]> {
  const random = new Random(options.seed, 'sample');
  const size = Math.min(MOST_SAMPLED, Math.ceil(options.events / 20));
  const owners = new Map(
    tenants.flatMap(({ api, endpoints }) => endpoints.map((it) => [it.id, { api, kinds: kindsOf(it) }])),
  );
  const samples = new Map<string, { seen: number; kept: Sampled[] }>();
  const offer = (entry: LoggedAttempt, { endpointId, deliveryId, key }: Row): void => {
    const owner = owners.get(endpointId);
    if (!owner) return;
    for (const kind of owner.kinds) {
      const sample = samples.get(kind) ?? { seen: 0, kept: [] };
      samples.set(kind, sample);
      // Reservoir sampling: each attempt so far has the same chance.
      const place = sample.seen < size ? sample.seen : random.between(0, sample.seen + 1);
      sample.seen += 1;
      if (place < size)
        sample.kept[place] = {
          entry,
          api: owner.api,
          path: `/v1/webhook-deliveries/${deliveryId}/attempts/${key}/request`,
        };
    }
  };

  const log: LoggedAttempt[] = [];
  const client = await stage.pool.connect();
  try {
    for await (const rows of pagesOf(client)) {
      signal.throwIfAborted();
      for (const row of rows) {
        const entry = entryOf(row);
        log.push(entry);
        offer(entry, row);
      }
    }
  } finally {
    // Closing it ends its transaction.
    client.release(true);
  }

  const waiting = samples.values().flatMap(({ kept }) => kept);
  await Promise.all(
    Array.from({ length: ASKED_AT_ONCE }, async () => {
      for (const sampled of waiting) sampled.entry.served ??= await ask(sampled);
    }),
  );
  return log;
}
