-- For jobs that could not claim: a retry that is due or promoted, or a ticket that is no longer good. Each delivery
-- goes to the gate again. Returns other deliveries' `jobs`, and what became of these, unless they were parked or stale:
--   kept      the numbers of those that have a ticket
--   early     the jobs of those whose retry is due later than the job knew, which a copy from an old snapshot is
--   putOff    the numbers of those whose tenant is locked, or in `shunned`
--   locked    the tenants that it waited for in vain
create function readmit_deliveries(ids uuid[], job_numbers bigint[], due_ats timestamptz[], shunned integer[]) returns jsonb
language plpgsql as $$
declare
  wanted constant integer[] := array(
    select distinct endpoint_key + 0 from open_deliveries
    where delivery_id = any(ids) and job_number = any(job_numbers) and lease is null);
  tried constant integer[] := array(select endpoint_key from gates where endpoint_key = any(wanted) and tenant_key + 0 <> all(shunned));
  endpoint_keys constant integer[] := lock_free_gates(tried, true);
  waiting uuid[];
  withdrawn uuid[];
  early uuid[];
  ticket_holders integer[];
  jobs jsonb := '[]';
begin
  select array_agg(delivery_id) filter (where is_due and not withdraw), array_agg(delivery_id) filter (where is_due and withdraw),
    array_agg(delivery_id) filter (where not is_due), array_agg(endpoint_key) filter (where stage = 'ticketed' and not withdraw)
  into waiting, withdrawn, early, ticket_holders
  from (
    select *, probe or (select true from events where key = o.event_key and erased_at is not null) is not null as withdraw,
      case when stage <> 'delayed' or due_at <= clock_timestamp() then true
        else exists(select from unnest(job_numbers, due_ats) job(number, at) where number = job_number and at = due_at) end as is_due
    from open_deliveries o
    where delivery_id = any(ids) and job_number = any(job_numbers) and lease is null and endpoint_key + 0 = any(endpoint_keys)
    for update skip locked
  ) presented;

  if withdrawn is not null then
    jobs := reschedule_deliveries(withdrawn);
  end if;
  perform return_tickets(ticket_holders);
  update deliveries set next_attempt_at = now() where id = any(waiting) and next_attempt_at > now();
  perform park_deliveries(waiting);
  jobs := jobs || admit_deliveries(endpoint_keys);
  update open_deliveries set job_number = null where delivery_id = any(waiting) and stage || '' = 'parked';

  return (
    select jsonb_build_object(
      'kept', coalesce(jsonb_agg(job -> 'jobNumber') filter (where is_own and job ->> 'kind' = 'deliver'), '[]'),
      'jobs', coalesce(jsonb_agg(job) filter (where is_own is not true), '[]'),
      'early', delayed_jobs(early, job_numbers),
      'locked', tenants_of(array(select unnest(tried) except select unnest(endpoint_keys))),
      'putOff', array(
        select job_number from open_deliveries
        where cardinality(endpoint_keys) < cardinality(wanted) and delivery_id = any(ids) and job_number = any(job_numbers)
          and lease is null and endpoint_key + 0 <> all(endpoint_keys)))
    from jsonb_array_elements(jobs) job, lateral (select (job ->> 'jobNumber')::bigint = any(job_numbers)) _(is_own));
end $$;
