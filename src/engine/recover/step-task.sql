-- Takes the endpoint's oldest task one step further. Returns the jobs, and whether another step
-- can follow at once. Unless it `waits`, it leaves a tenant that is locked for long to a later job.
create function step_task(endpoint integer, waits boolean) returns jsonb
language plpgsql as $$
declare
  task endpoint_tasks;
  step record;
begin
  if waits then
    perform lock_tenants(tenants_of(array[endpoint]));
  end if;
  if waits or lock_free_gates(array[endpoint], true) <> '{}' then
    select * into task from endpoint_tasks where endpoint_key = endpoint order by key limit 1;
  end if;
  if task.key is null then
    return '{"jobs": [], "more": false}';
  end if;

  if task.kind = 'outage' then
    return jsonb_build_object('jobs', switch_on_after_outage(array[endpoint]), 'more', true);
  elsif task.kind = 'replay' then
    select * into step from step_replay(task, {{TASK_STEP_SIZE}});
  elsif task.kind = 'recover' then
    select * into step from step_recovery(task, {{TASK_STEP_SIZE}});
  else
    select * into step from step_abandoning(task, {{TASK_STEP_SIZE}});
  end if;
  if step.progress = 'finished' then
    delete from endpoint_tasks where key = task.key;
  end if;
  return jsonb_build_object(
    'jobs', reschedule_deliveries(step.changed),
    'more', step.progress <> 'blocked' and exists(select from endpoint_tasks where endpoint_key = endpoint));
end $$;
