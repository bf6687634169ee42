import type { Session } from '../db/database.ts';
import { counted, listed } from '../input/words.ts';

export interface ProfileUse {
  endpoints: number;
  sources: number;
}

/** How many living endpoints and sources have each profile, over all tenants. */
export async function loadProfileUse(db: Session): Promise<(name: string) => ProfileUse> {
  const rows = await db.sql<ProfileUse & { profile: string }>(
    `select profile, sum(endpoints)::integer as endpoints, sum(sources)::integer as sources from (
       select profile, 1 as endpoints, 0 as sources from endpoints where deleted_at is null
       union all select profile, 0, 1 from sources where deleted_at is null
     ) users group by profile`,
  );
  const byName = new Map(rows.map(({ profile, ...use }) => [profile, use]));
  return (name) => byName.get(name) ?? { endpoints: 0, sources: 0 };
}

/** Like "2 endpoints and 1 source", or empty. */
export function usersInWords({ endpoints, sources }: ProfileUse): string {
  return listed([endpoints > 0 && counted(endpoints, 'endpoint'), sources > 0 && counted(sources, 'source')]);
}
