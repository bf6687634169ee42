import { z } from 'zod';
import type { Services } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { ifAhead } from '../input/time.ts';
import { businessHoursView } from './business-hours.ts';
import { measureHeld } from './hold-requests.ts';
import { sourceUrl } from './live-sources.ts';
import { schemeInput } from './scheme-input.ts';
import type { Source } from './source-entities.ts';
import { SOURCE_STATES, stateOf } from './source-state.ts';

export const sourceView = z.object({
  id: z.string(),
  name: z.string(),
  profile: z.string().nullable().describe('Null if it has a `scheme`.'),
  scheme: schemeInput.nullable(),
  url: z.string().describe('Where the sender posts.'),
  state: z
    .enum(SOURCE_STATES)
    .describe(
      '`refusing`: it has kept nothing since its last refusal. `losing`: it has, but refused one in the last day.',
    ),
  hasSecret: z.boolean(),
  secretOverlapUntil: z.date().nullable().describe('Set while the secret before still verifies.'),
  hasVerifyToken: z.boolean(),
  subjectsFrom: z.array(z.string()),
  lastVerifiedAt: z
    .date()
    .nullable()
    .describe('When a verified request was last kept, or answered as a repeat or a handshake.'),
  lastEventAt: z.date().nullable().describe('When its newest event that is still kept was received.'),
  refusedRequests: z.int().describe('How many were not kept, beside `droppedRequests`.'),
  lastRefusedAt: z.date().nullable(),
  lastRefusedReason: z.string().nullable(),
  heldRequests: z.int().describe('How many wait for a secret that verifies them.'),
  droppedRequests: z.int().describe('How many came before there was a secret, and could not be kept.'),
  expectEventsEvery: z.int().nullable(),
  expectEventsDuring: businessHoursView.nullable(),
  silentSince: z.date().nullable().describe('Set while the sender is quiet for longer than expected.'),
  createdAt: z.date(),
  updatedAt: z.date(),
});

export type SourceView = z.output<typeof sourceView>;

export async function showSources({ db, settings }: Services, sources: Source[]): Promise<SourceView[]> {
  const keys = sources.map(({ key }) => key);
  const held = await measureHeld(db, keys);
  const newest = await db.sql<{ at: string | null }>(
    `select to_json((select max(received_at) from events where source_key = wanted and source_key <> 0)) as at
     from unnest($1::integer[]) with ordinality given(wanted, n) order by n`,
    [keys],
  );
  const now = new Date();
  return sources.map((source, index) => {
    const { scheme, previousSecretUntil } = source;
    const at = newest[index]?.at;
    const facts = {
      hasSecret: Boolean(source.sealedSecret),
      heldRequests: held(source.key).count,
      lastEventAt: at ? new Date(at) : null,
    };
    return {
      id: source.id,
      name: source.name,
      profile: scheme ? null : source.profile,
      scheme: scheme ? JSON.parse(scheme) : null,
      url: sourceUrl(settings, source),
      state: stateOf({ ...source, ...facts }, now),
      ...facts,
      secretOverlapUntil: ifAhead(previousSecretUntil, now),
      hasVerifyToken: Boolean(source.sealedVerifyToken),
      subjectsFrom: source.subjectsFrom,
      lastVerifiedAt: source.lastVerifiedAt ?? null,
      refusedRequests: source.refusedCount,
      lastRefusedAt: source.lastRefusedAt ?? null,
      lastRefusedReason: source.lastRefusedReason ?? null,
      droppedRequests: source.droppedCount,
      expectEventsEvery: source.expectEventsEvery ?? null,
      expectEventsDuring: source.expectEventsDuring ?? null,
      silentSince: source.silentSince ?? null,
      createdAt: source.createdAt,
      updatedAt: source.updatedAt,
    };
  });
}

export async function showSource(services: Services, source: Source): Promise<SourceView> {
  const [view] = await showSources(services, [source]);
  return view as SourceView;
}

export const refusalView = z.object({
  at: z.date().describe('When the request came.'),
  status: z.int().describe('What its sender was answered. It is 200 for one that was held.'),
  reason: z.string(),
});

export type RefusalView = z.output<typeof refusalView>;

/** The last 100, newest first. */
export async function listRefusals(db: Session, { key }: Source): Promise<RefusalView[]> {
  const [row] = await db.sql<{ refusals: (Omit<RefusalView, 'at'> & { at: string })[] }>(
    'select refusals from sources where key = $1',
    [key],
  );
  return (row?.refusals ?? []).map(({ at, status, reason }) => ({ at: new Date(at), status, reason }));
}
