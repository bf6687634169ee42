-- An endpoint's meter. This is the only quick way to it while a snapshot is open, which keeps its earlier versions.
-- As a table, it is planned with the statement that calls it.
--
-- To write it, hold the tenant's lock, name the row by its present `place`, add one to `writes`, and set `era` by that.
create function meter_of(endpoint integer)
returns table (place tid, tickets integer, parked_from bigint, last_success_at timestamptz, next_start_at timestamptz, wake_at timestamptz)
language sql stable as $$
  select ctid, tickets, parked_from, last_success_at, next_start_at, wake_at from meters
  where endpoint_key = endpoint order by era desc limit 1
$$;
