-- Takes back the deliveries of workers that died or froze. No attempt is counted.
create function expire_leases() returns jsonb
language plpgsql as $$
declare
  ids uuid[];
  endpoint_keys integer[];
  jobs jsonb;
begin
  select array_agg(delivery_id), array_agg(distinct endpoint_key + 0) into ids, endpoint_keys
  from (
    select * from open_deliveries where due_at >= due_floor() and due_at < now() and lease_until < now() limit {{LEASES_PER_SWEEP}}
  ) expired;
  if ids is null then
    return '[]';
  end if;
  endpoint_keys := lock_free_gates(endpoint_keys, true);
  -- One whose row in the log is locked is having its result recorded.
  ids := array(
    select id from deliveries
    where id = any(array(
      select delivery_id from open_deliveries
      where delivery_id = any(ids) and endpoint_key + 0 = any(endpoint_keys) and lease_until < now()))
    for no key update skip locked);
  jobs := reschedule_deliveries(ids);
  perform note_own_trouble(ids, 'Its lease ran out: the worker died, froze, or could not record the result.');
  return jobs;
end $$;
