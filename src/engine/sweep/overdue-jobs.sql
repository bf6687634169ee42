-- The jobs that should have run by now, and those of all unfinished tasks.
create function overdue_jobs() returns jsonb
language plpgsql as $$
begin
  return delivery_jobs(array(
      select o from open_deliveries o
      where due_at >= due_floor() and due_at < now() - interval '{{JOB_OVERDUE_MS}} ms' and lease is null
      order by due_at limit {{JOBS_PER_SWEEP}}))
    || to_jsonb(array(select task_job(endpoint_key) from endpoint_tasks group by endpoint_key));
end $$;
