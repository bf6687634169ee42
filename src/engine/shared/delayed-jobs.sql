-- Of these deliveries' jobs, those that are still to wait.
create function delayed_jobs(ids uuid[], job_numbers bigint[]) returns jsonb
language plpgsql stable as $$
begin
  return delivery_jobs(array(
    select o from open_deliveries o where delivery_id = any(ids) and job_number = any(job_numbers) and stage || '' = 'delayed'));
end $$;
