-- Gives deliveries a full fresh set of attempts, and returns the ids of those whose event is neither purged nor erased.
-- A ping is never sent again. The caller schedules them.
create function restart_deliveries(ids uuid[], begun_by text, automatic boolean) returns uuid[]
language plpgsql as $$
declare
  restarted_ids uuid[];
begin
  perform from events where key = any(array(select event_key from deliveries where id = any(ids))) for key share;
  with restarted as (
    update deliveries d
    set status = 'pending', cause = begun_by, attempt_count = 0, queued_at = clock_timestamp(), replayed_at = clock_timestamp(),
      next_attempt_at = null, abandoned_at = null, abandoned_on_purpose = false, auto_recovered = auto_recovered or automatic
    where id = any(ids) and cause is distinct from 'ping'
      and (select true from events where key = d.event_key and erased_at is not null) is null
    returning id
  )
  select array(select id from restarted) into restarted_ids;
  return restarted_ids;
end $$;
