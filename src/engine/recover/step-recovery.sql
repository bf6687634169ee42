-- Makes the next waiting retries due, or when those are done, replays the next abandoned deliveries, and last
-- queues the next missed events. In this order, nothing that it sends has its first gap cut short.
create function step_recovery(task endpoint_tasks, step_size integer, out changed uuid[], out progress text)
language plpgsql as $$
declare
  automatic constant boolean := task.last_success_at is not null;
  owed_from constant timestamptz := coalesce(task.last_success_at, task.owed_since, '-infinity');
  hurried uuid[];
  seen integer;
  event_keys bigint[];
begin
  -- A recovery that was asked for just before the deletion would queue what nothing will ever send.
  if exists(select from endpoints where key = task.endpoint_key and deleted_at is not null) then
    progress := 'finished';
    return;
  end if;
  -- Whether a probed delivery is still abandoned is known only when the probe ends.
  if exists(select from open_deliveries where endpoint_key = task.endpoint_key and stage = 'ticketed' and probe) then
    progress := 'blocked';
    return;
  end if;

  if task.retry_cursor is not null then
    select * into hurried, task.retry_cursor from hurry_retries(task, step_size);
    update endpoint_tasks set retry_cursor = task.retry_cursor where key = task.key;
    if task.retry_cursor is not null then
      changed := hurried;
      progress := 'going';
      return;
    end if;
  end if;

  with page as (
    select * from deliveries
    where endpoint_key = task.endpoint_key and bad_status = 'abandoned' and id > task.delivery_cursor
    order by id limit step_size
  )
  select (select count(*) from page), coalesce((select id from page order by id desc limit 1), task.delivery_cursor), array(
    select distinct on (event_key) id from page
    where received_at between task.since and task.until and abandoned_at between owed_from and task.created_at
      and not (automatic and auto_recovered) and (task.include_given_up or not abandoned_on_purpose)
      and is_only_abandoned(task.endpoint_key, event_key)
    order by event_key, id desc)
  into seen, task.delivery_cursor, changed;
  changed := hurried || restart_deliveries(changed, 'recover', automatic);

  if seen < step_size then
    select count(*), coalesce(max(event_key), task.event_cursor), array_agg(event_key) filter (
      where received_at between task.since and task.until and noted_at between owed_from and task.created_at)
    into seen, task.event_cursor, event_keys
    from (
      select * from missed_events where endpoint_key = task.endpoint_key and event_key > task.event_cursor
      order by event_key limit step_size
    ) page;
    changed := changed || create_deliveries(task.endpoint_key, event_keys, 'recover');
  end if;

  update endpoint_tasks set delivery_cursor = task.delivery_cursor, event_cursor = task.event_cursor where key = task.key;
  progress := case when seen < step_size then 'finished' else 'going' end;
end $$;
