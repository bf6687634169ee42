-- The endpoints that have tickets out, counted from the deliveries that hold them, so that no idle gate is read.
-- The upper bound leaves out the retries of the future, but no ticket that was issued since `now()`.
create function ticket_counts() returns table (endpoint_key integer, ticketed bigint)
language sql stable as $$
  select endpoint_key + 0, count(*) from open_deliveries
  where due_at between due_floor() and now() + interval '{{SWEEP_EVERY_MS}} ms' and stage || '' = 'ticketed' group by 1
$$;
