-- The next of all the jobs that the queue should hold, the soonest page first, and the place to go on from.
create function page_of_jobs(after_time timestamptz, after_id uuid) returns jsonb
language plpgsql as $$
declare
  page constant open_deliveries[] := array(
    select o from open_deliveries o
    where due_at >= after_time and (due_at, delivery_id) > (after_time, after_id) and lease is null
    order by due_at, delivery_id limit {{JOBS_PER_SWEEP}});
  last constant open_deliveries := page[cardinality(page)];
begin
  return jsonb_build_object('jobs', delivery_jobs(page), 'afterTime', last.due_at, 'afterId', last.delivery_id);
end $$;
