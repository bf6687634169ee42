-- Takes from these deliveries any ticket, lease and job, and has each wait as its own row now says: not at
-- all, until next_attempt_at, or for a ticket. The caller holds the tenants' locks and the open rows'.
create function reschedule_deliveries(ids uuid[]) returns jsonb
language plpgsql as $$
declare
  ticket_holders integer[];
  delayed_jobs jsonb;
begin
  with withdrawn as (delete from open_deliveries where delivery_id = any(ids) returning endpoint_key, stage)
  select array_agg(endpoint_key) into ticket_holders from withdrawn where stage = 'ticketed';
  perform return_tickets(ticket_holders);

  with opened as (
    insert into open_deliveries as o (delivery_id, event_key, endpoint_key, stage, due_at, job_number)
    select id, event_key, endpoint_key,
      case when next_attempt_at > now() then 'delayed' else 'parked' end,
      case when next_attempt_at > now() then next_attempt_at end,
      case when next_attempt_at > now() then nextval('work_numbers') end
    from deliveries where id = any(ids) and status in ('pending', 'failed')
    returning case when stage = 'delayed' then delivery_job(o) end as job
  )
  select coalesce(jsonb_agg(job), '[]') into delayed_jobs from opened where job is not null;

  return delayed_jobs || admit_deliveries(array(select distinct endpoint_key from deliveries where id = any(ids)));
end $$;
