-- Goes through the tenant's next events in the range, oldest first. Of each it restarts one delivery to the
-- endpoint, or makes one if the event was missed. Only its end tells what becomes of an attempt in flight, so the
-- task is `blocked` at it, and takes the same events again on a later sweep.
create function step_replay(task endpoint_tasks, step_size integer, out changed uuid[], out progress text)
language plpgsql as $$
declare
  tenant constant integer := (tenants_of(array[task.endpoint_key]))[1];
  -- An abandoning that was asked for since would pass over what is queued after its call.
  given_up constant tstzrange[] := array(
    select tstzrange(since, until, '[]') from endpoint_tasks where endpoint_key = task.endpoint_key and kind = 'abandon');
  page record;
  chosen uuid[];
  in_flight uuid[];
begin
  select array_agg(key) as keys, max(received_at) as last_time,
    array_agg(key) filter (where (task.event_type is null or type = task.event_type) and not received_at <@ any(given_up)) as wanted
  into page from (
    select key, received_at, type from events
    where tenant_key = tenant and (received_at, key) > (task.time_cursor, task.event_cursor)
      and received_at <= least(task.until, task.created_at)
    order by received_at, key limit step_size
  ) next_events;

  -- Restarting a finished delivery beside an open one would send the event twice. So would restarting any,
  -- if the event has been queued or delivered since the replay was asked for.
  chosen := array(
    select (array_agg(id order by o.lease is null, o.delivery_id is null, id desc))[1]
    from deliveries d left join lateral (select delivery_id, lease from open_deliveries where delivery_id = d.id limit 1) o on true
    where event_key = any(page.wanted) and endpoint_key + 0 = task.endpoint_key
    group by event_key
    having bool_or(queued_at > task.created_at or task.sent_since <= (
      select max(started_at) filter (where response_status between 200 and 299) from attempts where delivery_id = d.id)) is not true);
  -- Whoever else has locked an open row is claiming it.
  in_flight := array(
    select delivery_id from open_deliveries where delivery_id = any(chosen)
    except
    select * from (select delivery_id from open_deliveries where delivery_id = any(chosen) and lease is null for update skip locked) free);

  changed := restart_deliveries(array(select unnest(chosen) except select unnest(in_flight)), 'replay', false);
  changed := changed || create_deliveries(task.endpoint_key,
    array(select event_key from missed_events where event_key = any(page.wanted) and endpoint_key + 0 = task.endpoint_key), 'replay');

  if in_flight <> '{}' then
    progress := 'blocked';
  elsif cardinality(page.keys) = step_size then
    progress := 'going';
    update endpoint_tasks set time_cursor = page.last_time, event_cursor = page.keys[step_size] where key = task.key;
  else
    progress := 'finished';
    insert into recent_replays (key, endpoint_key, since, until, event_type, sent_since)
    values (task.key, task.endpoint_key, task.since, task.until, task.event_type, task.sent_since);
  end if;
end $$;
