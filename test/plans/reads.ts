const COUNTERS = `
  select relname as name, relkind = 'i' as "isIndex", pg_backend_pid() as connection,
    pg_stat_get_xact_tuples_returned(oid)::integer as rows, pg_stat_get_xact_blocks_fetched(oid)::integer as pages,
    (pg_stat_get_xact_numscans(oid) + pg_stat_get_xact_tuples_inserted(indrelid)
      + pg_stat_get_xact_tuples_updated(indrelid))::integer as descents
  from pg_class left join pg_index on indexrelid = oid
  where relnamespace = 'public'::regnamespace and relkind in ('r', 'i') order by oid`;

/**
 * An index that is searched by a later column alone is read whole, yet returns few entries. That shows as pages
 * which neither its lookups and inserts nor its entries explain. Each large index here has over 100 pages.
 */
const isSkimmed = ({ isIndex, pages, descents, rows }) => isIndex && pages > 4 * descents + rows / 20 + 60;

function difference(before, after) {
  const read = after.map((now, at) => {
    const grown = ['rows', 'pages', 'descents'].map((field) => [field, now[field] - before[at][field]]);
    return { ...now, ...Object.fromEntries(grown) };
  });
  const largest = read.toSorted((a, b) => b.rows - a.rows).slice(0, 3);
  return {
    rows: read.reduce((sum, { rows }) => sum + rows, 0),
    skimmed: read
      .filter(isSkimmed)
      .map(({ name, pages }) => `${name}: ${pages} pages`)
      .join(', '),
    connection: after[0].connection,
    where: largest.map(({ name, rows }) => `${name}: ${rows}`).join(', '),
  };
}

/**
 * Runs `scenario` in a transaction that is rolled back. Returns what the step that it passes to `measure`
 * read: rows of tables and entries of indexes, where most of them were, and the indexes that it skimmed.
 */
export async function readsOf(db, scenario) {
  const undo = new Error('undo');
  let reads = null;
  const attempt = db.transaction(async (tx) => {
    await scenario(tx, async (step) => {
      const before = await tx.sql(COUNTERS);
      const result = await step();
      reads = difference(before, await tx.sql(COUNTERS));
      return result;
    });
    throw undo;
  });
  await attempt.catch((error) => error === undo || Promise.reject(error));
  return reads;
}
