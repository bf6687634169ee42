-- Notes a recovery or an abandoning, and returns the job that carries it out. A recovery that a probe starts has
-- `last_success`, and one from an outage has `outage_began`. Each takes only what was missed or abandoned from then on.
create function add_task(
  endpoint integer, task_kind text, received_since timestamptz default null, received_until timestamptz default null,
  given_up_too boolean default true, last_success timestamptz default null, outage_began timestamptz default null
) returns jsonb
language plpgsql as $$
begin
  insert into endpoint_tasks (endpoint_key, kind, since, until, include_given_up, last_success_at, owed_since)
  values (endpoint, task_kind, coalesce(received_since, '-infinity'), coalesce(received_until, 'infinity'), given_up_too,
    last_success, outage_began);
  return jsonb_build_array(task_job(endpoint));
end $$;
