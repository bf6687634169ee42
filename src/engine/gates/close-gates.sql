-- For endpoints that are being deleted: stops all sending, closes their incidents without telling anyone, and
-- starts abandoning what waits for them. Returns the jobs.
create function close_gates(endpoint_keys integer[]) returns jsonb
language plpgsql as $$
declare
  endpoint integer;
  jobs jsonb := '[]';
begin
  perform lock_tenants(tenants_of(endpoint_keys));
  update incidents set closed_at = clock_timestamp(), closed_reason = 'deleted'
  where endpoint_key = any(endpoint_keys) and closed_at is null;
  delete from notices where endpoint_key = any(endpoint_keys);
  delete from endpoint_tasks where endpoint_key = any(endpoint_keys) and kind <> 'abandon';
  -- An ordered endpoint would go on queueing while it is off.
  update gates set incident_key = null, ordered = false where endpoint_key = any(endpoint_keys);
  foreach endpoint in array endpoint_keys loop
    perform switch_off(endpoint, 'It was deleted.', 'owner');
    jobs := jobs || add_task(endpoint, 'abandon');
  end loop;
  return jobs;
end $$;
