-- Writes the tickets that admit_deliveries has decided on, and returns their jobs.
create function issue_tickets(ids uuid[]) returns jsonb
language plpgsql as $$
declare
  clock constant timestamptz := clock_timestamp();
  opens open_deliveries[];
begin
  with issued as (
    update open_deliveries o
    set stage = 'ticketed', due_at = clock, job_number = coalesce(job_number, nextval('work_numbers'))
    where delivery_id = any(ids)
    returning o, endpoint_key as key, case when not probe and ordering_key is distinct from ping_key() then event_key end as passed
  ), metered as (
    update meters set writes = writes + 1, era = writes / {{WRITES_PER_ERA}}, tickets = meters.tickets + count, parked_from = coalesce(reached, meters.parked_from)
    from (select key, count(*), max(passed) as reached from issued group by key) served, meter_of(key) meter
    where meters.ctid = meter.place
  )
  select array_agg(o) into opens from issued;
  return delivery_jobs(opens);
end $$;
