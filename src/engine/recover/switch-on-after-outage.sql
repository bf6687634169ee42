-- The one step of an outage's task, for endpoints of one tenant: switches each on, unless its owner or a 410 has
-- switched it off meanwhile, and starts its recovery. That is a new task, so it takes all that was missed until now.
-- Returns the jobs. A tenant that is locked for long is left to a worker, and so is a task that has another before it.
create function switch_on_after_outage(endpoint_keys integer[]) returns jsonb
language plpgsql as $$
declare
  locked constant integer[] := lock_free_gates(endpoint_keys, true);
  task endpoint_tasks;
  jobs jsonb := '[]';
begin
  for task in
    delete from endpoint_tasks t
    where endpoint_key = any(locked) and kind = 'outage'
      and key = (select min(key + 0) from endpoint_tasks where endpoint_key = t.endpoint_key)
    returning *
  loop
    if (select active or disabled_by = 'failures' from gates where endpoint_key = task.endpoint_key) then
      perform switch_on(task.endpoint_key);
      jobs := jobs || add_task(task.endpoint_key, 'recover', given_up_too => false, outage_began => task.owed_since);
    end if;
  end loop;
  return jobs || admit_deliveries(locked);
end $$;
