import type { Hookwright } from '../../../client/hookwright.ts';
import { MAX_IMPORT_BYTES, MAX_IMPORT_ROWS } from '../../../src/endpoints/import/import-input.ts';
import type { GoodRow } from './read-rows.ts';

/** Small enough for progress to show, and for a call to end soon even if no name resolves. */
const USUAL = { rows: 125, bytes: 256 * 1024 };
/** With room for what stands around the rows. */
const MOST = { rows: MAX_IMPORT_ROWS, bytes: MAX_IMPORT_BYTES - 1024 };

export const NO_ROOM =
  'Its organization has over 1,000 rows, or 8 MiB, in this file. A tenant may have at most 100 endpoints.';

const bytesOf = ({ text }: GoodRow): number => Buffer.byteLength(text) + 1;

const ownerOf = ({ text }: GoodRow): { externalId?: unknown; tenantId?: unknown } => JSON.parse(text);

/** By tenant id. Only a file that names some tenants one way and some the other needs them. */
export async function fetchExternalIds(
  client: Hookwright,
  rows: GoodRow[],
): Promise<Map<unknown, string | null>> {
  const externalIds = new Map<unknown, string | null>();
  const hasExternalId = (row: GoodRow): boolean => ownerOf(row).externalId !== undefined;
  if (rows.every(hasExternalId) || !rows.some(hasExternalId)) return externalIds;
  for await (const { externalId, tenants } of client.listOrganizations({ limit: 200 }))
    externalIds.set(tenants.test, externalId).set(tenants.live, externalId);
  return externalIds;
}

/**
 * An organization's rows go in one call. So calls can go side by side, and in a dry run, where one call leaves
 * nothing for the next to find, the server still sees repeats and a tenant that fills up.
 */
export function batchesOf(
  rows: GoodRow[],
  externalIds = new Map<unknown, string | null>(),
): { batches: GoodRow[][]; leftOver: GoodRow[] } {
  const organizationOf = (row: GoodRow): string => {
    const { externalId, tenantId } = ownerOf(row);
    return JSON.stringify(externalId ?? externalIds.get(tenantId) ?? [tenantId]);
  };
  const batches: { rows: GoodRow[]; bytes: number }[] = [];
  const leftOver: GoodRow[] = [];
  for (const own of Map.groupBy(rows, organizationOf).values()) {
    const group = { rows: [] as GoodRow[], bytes: 0 };
    for (const row of own) {
      const bytes = group.bytes + bytesOf(row);
      if (group.rows.length === MOST.rows || bytes > MOST.bytes) leftOver.push(row);
      else {
        group.rows.push(row);
        group.bytes = bytes;
      }
    }
    const last = batches.at(-1);
    if (
      last &&
      last.rows.length + group.rows.length <= USUAL.rows &&
      last.bytes + group.bytes <= USUAL.bytes
    ) {
      last.rows.push(...group.rows);
      last.bytes += group.bytes;
    } else batches.push(group);
  }
  return { batches: batches.map(({ rows }) => rows), leftOver };
}
