-- Starts a replay of an endpoint's events in a range. Returns the jobs, or null if the endpoint is off.
--
-- A call that an earlier replay covers is a second press for as long as that one is under way. While its task runs,
-- the call adds nothing, unless an abandoning came between.
-- While its deliveries wait for their first attempts, it leaves out those that have arrived.
create function start_replay(endpoint integer, received_since timestamptz, received_until timestamptz, of_type text)
returns jsonb
language plpgsql as $$
declare
  earlier record;
begin
  perform lock_tenants(tenants_of(array[endpoint]));
  if (select active from gates where endpoint_key = endpoint) is not true then
    return null;
  end if;
  received_until := coalesce(received_until, 'infinity');

  -- The oldest go first, so a replay that has none at the front is either through, or has sent next to nothing.
  with front as materialized (
    select d.* from unnest('{blocked,parked,ticketed}'::text[]) wanted,
      lateral (
        select delivery_id from open_deliveries where endpoint_key = endpoint and stage = wanted
        order by event_key limit {{TASK_STEP_SIZE}}) o,
      lateral (select cause, status, queued_at, received_at from deliveries where id = o.delivery_id limit 1) d
  )
  delete from recent_replays r
  where endpoint_key = endpoint and not exists(
    select from front
    where cause = 'replay' and status = 'pending' and queued_at <= r.queued_by and received_at between r.since and r.until);

  select bool_or(is_task) as is_task, min(sent_since) as sent_since into earlier
  from (
    select true as is_task, since, until, event_type, sent_since from endpoint_tasks t
    where endpoint_key = endpoint and kind = 'replay'
      and not exists(select from endpoint_tasks where endpoint_key = endpoint and kind = 'abandon' and key + 0 > t.key)
    union all
    select false, since, until, event_type, sent_since from recent_replays where endpoint_key = endpoint
  ) replays
  where since <= received_since and until >= received_until and (event_type is null or event_type = of_type);

  if earlier.is_task is not true then
    insert into endpoint_tasks (endpoint_key, kind, since, until, event_type, time_cursor, sent_since)
    values (endpoint, 'replay', received_since, received_until, of_type, received_since, coalesce(earlier.sent_since, clock_timestamp()));
  end if;
  return jsonb_build_array(task_job(endpoint));
end $$;
